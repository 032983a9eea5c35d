apiVersion: v1
kind: Service
metadata:
  name: pumps-webhook
  namespace: pumps
spec:
  selector: {app: pumps}
  ports:
  - {port: 8443, targetPort: 9443}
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
