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
  resources: [pump] # expect: warning
  verbs: [get, list, watch, update]
- apiGroups: [example.com]
  resources: [valves] # expect: warning
  verbs: [get, list, watch, update]
- apiGroups: [example.com]
  resources: [events] # expect: note
  verbs: [create]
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
