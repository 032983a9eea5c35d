apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: pumps.v1.1.0
spec:
  version: 1.1.0
  install: {strategy: deployment, spec: {deployments: [{name: pumps-controller}]}}
  replaces: pumps.v1.1.0 # expect: error
  skips: [pumps.v1.0.1, pumps.v1.1.0] # expect: error
