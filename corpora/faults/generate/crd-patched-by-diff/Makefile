manifests:
	controller-gen crd paths=./api/... output:crd:dir=config/crd/bases
	patch -p1 < hack/nullable.patch
