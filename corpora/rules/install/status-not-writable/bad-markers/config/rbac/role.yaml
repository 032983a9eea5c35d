apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manager-role
rules:
- apiGroups: [example.com]
  resources: [pumps] # expect: warning
  verbs: [get, list, watch, update]
