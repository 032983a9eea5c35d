apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: water
spec:
  interval: 10m
  chartRef: {kind: OCIRepository, name: water}
  waitStrategy:
    name: poller
  healthCheckExprs:
  - apiVersion: example.com/v1
    kind: Pump
    current: has(status.phase) && status.phase == 'Running'
