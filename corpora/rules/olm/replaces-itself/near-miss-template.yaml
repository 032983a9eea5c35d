apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: pumps.v1.1.0
spec:
  version: ${VERSION}
  install: {strategy: deployment, spec: {deployments: [{name: pumps-controller}]}}
  replaces: pumps.v1.1.0
