---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manager
rules:
- nonResourceURLs:
  - /apis/*
  - /healthz
  - /metrics
  verbs:
  - get
- resources:
  - nodes
  verbs:
  - proxy
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
- apiGroups:
  - ""
  - apps
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - '*'
  resources:
  - '*'
  verbs: null
- apiGroups:
  - batch
  resourceNames:
  - "10"
  - fire:now
  - "on"
  resources:
  - jobs
  verbs:
  - patch
- apiGroups:
  - batch
  - batch.example.com
  resources:
  - jobs
  verbs:
  - delete
- apiGroups:
  - example.com
  resources:
  - glazes
  - kilns
  - pots
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - example.com
  resources:
  - kilns/status
  verbs:
  - '*'
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: manager
  namespace: shed
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: manager
  namespace: workshop
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
