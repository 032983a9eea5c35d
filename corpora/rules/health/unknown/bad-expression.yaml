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
    current: status.phase == 'Running'
---
apiVersion: example.com/v1
kind: Pump
metadata:
  name: north
  generation: 2
status: # expect: error
  ready: true
---
apiVersion: example.com/v1 # expect: warning
kind: Pump
metadata:
  name: south
  generation: 2
