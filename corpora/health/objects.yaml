apiVersion: v1
kind: List
items:
- apiVersion: example.com/v1
  kind: Pump
  metadata: {name: north}
  status:
    conditions:
    - {type: Ready, status: "True"}
- apiVersion: example.com/v1
  kind: Pump
  metadata: {name: south}
  status:
    conditions:
    - {type: Ready, status: true}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: gauge}
  spec: {replicas: 2}
  status: {replicas: 2, updatedReplicas: 1}
- apiVersion: example.com/v1
  kind: Valve
  metadata: {name: main}
  status: {phase: Stuck}
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {name: water}
  spec:
    healthCheckExprs:
    - apiVersion: example.com/v1
      kind: Valve
      failed: has(status.phase) && status.phase == 'Stuck'
      current: has(status.phase) && status.phase == 'Open'
