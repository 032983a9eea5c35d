apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plumbing
rules:
- apiGroups: [example.com]
  resources: [pumps]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [services, secrets]
  verbs: [list, watch]
