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
    current: has(status.phase) && status.phase == 'Running'
---
apiVersion: example.com/v1
kind: Pump
metadata:
  name: north
  generation: 2
status:
  observedGeneration: 5d8f7
  phase: Running
