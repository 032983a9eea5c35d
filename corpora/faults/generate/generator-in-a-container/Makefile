IN_IMAGE = docker run --rm -v $(CURDIR):/src -w /src example.com/build
manifests:
	$(IN_IMAGE) sh -c 'controller-gen crd paths=./api/... output:crd:dir=config/crd/bases'
