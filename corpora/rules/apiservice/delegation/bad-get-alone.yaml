apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.example.com # expect: warning
spec:
  group: example.com
  version: v1
  groupPriorityMinimum: 1000
  versionPriority: 10
  service: {name: pumps-webhook, namespace: pumps}
---
apiVersion: v1
kind: Service
metadata:
  name: pumps-webhook
  namespace: pumps
spec:
  selector: {app: pumps}
  ports:
  - {port: 443, targetPort: 9443}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pumps
  namespace: pumps
spec:
  selector: {matchLabels: {app: pumps}}
  template:
    metadata: {labels: {app: pumps}}
    spec:
      serviceAccountName: pumps
      containers:
      - {name: main, image: pumps}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pumps
roleRef:
  kind: ClusterRole
  name: pumps
subjects:
- kind: ServiceAccount
  name: pumps
  namespace: pumps
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pumps
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
