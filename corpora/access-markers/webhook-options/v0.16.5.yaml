---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: glazing
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /b
  failurePolicy: ""
  name: b.example.com
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - pods
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate--v1-pod
  failurePolicy: Ignore
  matchPolicy: Equivalent
  name: m.example.com
  reinvocationPolicy: IfNeeded
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - DELETE
    - CONNECT
    resources:
    - pods
  sideEffects: None
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    url: https://example.com:8443/a
  failurePolicy: later
  matchPolicy: Exact
  name: a.example.com
  rules:
  - apiVersions:
    - '*'
    resources:
    - '*'
  sideEffects: None
  timeoutSeconds: 30
- admissionReviewVersions:
  - v1
  - v1beta1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-kiln
  failurePolicy: Fail
  name: z.example.com
  rules:
  - apiGroups:
    - ""
    - example.com
    apiVersions:
    - v2
    - v1
    operations:
    - UPDATE
    - CREATE
    - '*'
    - fire
    resources:
    - kilns
    - kilns/status
  sideEffects: NoneOnDryRun
