apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pumps.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pump, plural: pumps}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {litres: {type: integer}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pumps
rules:
- apiGroups: [example.com]
  resources: [pumps]
  verbs: [get, list, watch, update]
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
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: pumps
webhooks:
- name: pumps.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {name: pumps-webhook, namespace: pumps}
  rules:
  - apiGroups: [example.com]
    apiVersions: [v1]
    resources: [pumps]
    operations: [CREATE]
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
