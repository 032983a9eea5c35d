CONTROLLER_GEN ?= bin/controller-gen
CONTROLLER_TOOLS_VERSION ?= v0.21.0

manifests:
	$(CONTROLLER_GEN) rbac:roleName=manager crd:maxDescLen=0 webhook paths="./..." output:crd:artifacts:config=config/crd/bases

generate:
	$(CONTROLLER_GEN) object:headerFile="hack/boilerplate.go.txt",year=2026 paths="./..."
