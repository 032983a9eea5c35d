apiVersion: v1
kind: ServiceAccount
metadata: {name: exporter, namespace: metrics}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: exporter}
rules:
- {apiGroups: ["*"], resources: ["*"], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: exporter}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: exporter}
subjects: [{kind: ServiceAccount, name: exporter, namespace: metrics}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: exporter, namespace: metrics}
spec:
  template:
    spec:
      serviceAccountName: exporter
      containers:
      - {name: exporter, image: "example.org/exporter:1", args: []}
