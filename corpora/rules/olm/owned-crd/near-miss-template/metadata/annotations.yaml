annotations:
  operators.operatorframework.io.bundle.manifests.v1: manifests/
