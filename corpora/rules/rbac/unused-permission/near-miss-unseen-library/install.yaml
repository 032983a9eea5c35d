apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plumbing
rules:
- apiGroups: [""]
  resources: [secrets, pods]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plumbing
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plumbing}
subjects:
- {kind: ServiceAccount, name: plumbing, namespace: default}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: plumbing, namespace: default}
spec:
  selector: {matchLabels: {app: plumbing}}
  template:
    metadata: {labels: {app: plumbing}}
    spec:
      serviceAccountName: plumbing
      containers:
      - {name: manager, image: "registry.example.com/plumbing:1"}
