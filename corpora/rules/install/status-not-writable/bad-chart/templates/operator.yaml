apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "pumps.name" . }}
rules:
- apiGroups: [example.com]
  resources: [pumps] # expect: warning
  verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "pumps.name" . }}
roleRef:
  kind: ClusterRole
  name: {{ include "pumps.name" . }}
subjects:
- kind: ServiceAccount
  name: {{ include "pumps.name" . }}
  namespace: pumps
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "pumps.name" . }}
  namespace: pumps
spec:
  selector: {matchLabels: {app: pumps}}
  template:
    metadata: {labels: {app: pumps}}
    spec:
      serviceAccountName: {{ include "pumps.name" . }}
      containers:
      - {name: main, image: pumps}
