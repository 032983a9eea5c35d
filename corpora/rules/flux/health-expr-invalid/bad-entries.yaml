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
    failed: has(status) # expect: error
    inProgress: true # expect: error
    current: status.phase.matches('(') # expect: error
  - apiVersion: example.com/v2 # expect: error
    kind: Pump # expect: error
