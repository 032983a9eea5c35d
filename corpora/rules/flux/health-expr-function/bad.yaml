apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: water
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  wait: true
  healthCheckExprs:
  - apiVersion: example.com/v1
    kind: Pump
    current: status.version.find('^2') != '' # expect: error
  - apiVersion: example.com/v1
    kind: Valve
    current: timestamp(status.openedAt) < now() # expect: error
