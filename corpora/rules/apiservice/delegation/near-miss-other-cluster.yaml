apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.example.com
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
      - {name: main, image: pumps, args: [--authorization-kubeconfig=/etc/other]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pumps-auth-reader
  namespace: kube-system
roleRef: {kind: Role, name: extension-apiserver-authentication-reader}
subjects:
- {kind: ServiceAccount, name: pumps, namespace: pumps}
