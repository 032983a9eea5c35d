apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  values:
    ssh: 22:22 # expect: warning
    since: 2026-01-31 # expect: warning
    enabled: yes # expect: note
