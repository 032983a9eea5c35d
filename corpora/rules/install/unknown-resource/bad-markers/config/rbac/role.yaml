apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manager-role
rules:
- apiGroups: [example.com.example.com] # expect: warning
  resources: [pumps]
  verbs: [get, list, watch, update]
