apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  values:
    replicas: 3
    cpu: 0.5
    limits: {cpu: 0.50}
    RAM: 0.50
    weight: 1.0
    defaultMode: 0644
    mask: 0x1F
    debug: True
    enabled: yes
    tag: 1.21
    semver: 1.20.0
    ports: {80: http}
    day: 2026-01-01
    items: [{path: run.sh, mode: 0755}]
  fileMode: 0600
