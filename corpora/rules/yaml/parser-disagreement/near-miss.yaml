apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  values:
    http: 80:80
    at: 2026-01-31T10:00:00Z
    start: 0:30
    build: 2026-13-45
    op: ==
