apiVersion: v1
kind: Service
metadata:
  name: pumps-webhook
  namespace: pumps
spec:
  selector: {app: pumps}
  ports:
  - {port: 443, targetPort: 9443}
