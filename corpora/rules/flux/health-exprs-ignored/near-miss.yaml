apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: water
spec:
  interval: 10m
  chartRef: {kind: OCIRepository, name: water}
  install:
    disableWait: false
  healthCheckExprs:
  - apiVersion: example.com/v1
    kind: Pump
    current: has(status.phase) && status.phase == 'Running'
---
apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata:
  name: pump
  annotations:
    release.cozystack.io/helm-install-disable-wait: "false"
spec:
  release:
    healthCheckExprs:
    - apiVersion: example.com/v1
      kind: Pump
      current: has(status.phase) && status.phase == 'Running'
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: water
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  healthChecks:
  - {apiVersion: example.com/v1, kind: Pump, name: north}
  healthCheckExprs:
  - apiVersion: example.com/v1
    kind: Pump
    current: has(status.phase) && status.phase == 'Running'
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: tenant
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  wait: true
  serviceAccountName: tenant
  healthCheckExprs:
  - apiVersion: batch/v1
    kind: Job
    current: has(status.startTime)
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: classes
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  healthCheckExprs:
  - apiVersion: example.com/v1
    kind: PumpClass
    current: has(status.phase) && status.phase == 'Accepted'
