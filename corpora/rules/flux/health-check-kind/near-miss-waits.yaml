apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: pumps
spec:
  interval: 10m
  path: ./pumps
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  wait: true
  healthChecks:
  - apiVersion: apps/v1
    kind: Job
    name: pumps
