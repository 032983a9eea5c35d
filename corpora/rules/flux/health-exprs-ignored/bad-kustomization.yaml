apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: water
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  healthCheckExprs: # expect: error
  - apiVersion: example.com/v1
    kind: Pump
    current: has(status.phase) && status.phase == 'Running'
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: sewer
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  healthChecks:
  - {apiVersion: apps/v1, kind: Deployment, name: web}
  healthCheckExprs:
  - apiVersion: example.com/v1
    kind: Pump # expect: warning
    current: has(status.phase) && status.phase == 'Running'
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: jobs
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  wait: true
  healthCheckExprs:
  - apiVersion: batch/v1
    kind: Job # expect: warning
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
  - apiVersion: example.com/v1
    kind: Pump # expect: warning
    current: has(status.phase) && status.phase == 'Running'
