apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata:
  name: pump
  annotations:
    release.cozystack.io/helm-install-disable-wait: "true" # expect: error
spec:
  release:
    healthCheckExprs:
    - apiVersion: example.com/v1
      kind: Pump
      current: has(status.phase) && status.phase == 'Running'
---
apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata:
  name: valve
spec:
  release:
    waitStrategy: legacy # expect: error
    healthCheckExprs:
    - apiVersion: example.com/v1
      kind: Pump
      current: has(status.phase) && status.phase == 'Running'
