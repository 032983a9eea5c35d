---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manager
rules:
- nonResourceURLs:
  - /apis/*
  - /healthz
  verbs:
  - get
- nonResourceURLs:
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
  - list
- apiGroups:
  - '*'
  resources:
  - '*'
  verbs: null
- apiGroups:
  - apps
  - ""
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - delete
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
  - batch.example.com
  resources:
  - jobs
  verbs:
  - delete
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - example.com
  resources:
  - glazes
  - kilns
  verbs:
  - list
- apiGroups:
  - example.com
  resources:
  - glazes
  - pots
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - example.com
  resources:
  - kilns
  verbs:
  - get
  - watch
- apiGroups:
  - example.com
  resources:
  - kilns/status
  verbs:
  - '*'
  - get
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
