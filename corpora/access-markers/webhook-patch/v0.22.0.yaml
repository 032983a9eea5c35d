---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /b
      port: 8443
  failurePolicy: Fail
  name: 0.example.com
  rules:
  - apiGroups:
    - example.com
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - kilns
    scope: Cluster
  - resources:
    - pots
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /a
  failurePolicy: Fail
  name: a.example.com
  namespaceSelector:
    matchLabels:
      fired: "true"
  objectSelector: {}
  rules:
  - apiGroups:
    - example.com
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - kilns
  sideEffects: None
  timeoutSeconds: 25
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /c
  failurePolicy: Fail
  matchConditions:
  - expression: object.spec.heat > 900
    name: hot
  - expression: ""
    name: cold
  name: c.example.com
  objectSelector:
    matchExpressions:
    - key: tier
      operator: Exists
  rules:
  - apiGroups:
    - example.com
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - kilns
  sideEffects: None
