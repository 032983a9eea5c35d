apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pumps.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pump, plural: pumps}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        service: {name: webhook-service, namespace: system}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {litres: {type: integer}}}
  - name: v1beta1
    served: true
    storage: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {litres: {type: integer}}}
---
apiVersion: v1
kind: Service
metadata:
  name: webhook-service
  namespace: system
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
