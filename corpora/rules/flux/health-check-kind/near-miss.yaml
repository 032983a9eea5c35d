apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: pumps
spec:
  interval: 10m
  path: ./pumps
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  healthChecks:
  - apiVersion: apps/v1beta2
    kind: Deployment
    name: pumps
  - apiVersion: serving.example.org/v1
    kind: Service
    name: pumps
  - apiVersion: apps/v1
    kind: ${KIND}
    name: pumps
