apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: water
spec:
  interval: 10m
  chartRef: {kind: OCIRepository, name: water}
  install:
    disableWait: true # expect: error
  upgrade:
    disableWait: true
  healthCheckExprs:
  - apiVersion: example.com/v1
    kind: Pump
    current: has(status.phase) && status.phase == 'Running'
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: sewer
spec:
  interval: 10m
  chartRef: {kind: OCIRepository, name: water}
  upgrade:
    disableWait: true # expect: warning
  healthCheckExprs:
  - apiVersion: example.com/v1
    kind: Pump
    current: has(status.phase) && status.phase == 'Running'
