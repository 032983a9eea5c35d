apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: pumps
spec:
  interval: 10m
  path: ./pumps
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  postBuild:
    substitute: {region: north}
