apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: pumps
webhooks:
- name: pumps.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {name: pumps-webhook, namespace: pumps} # expect: warning
  rules:
  - apiGroups: [example.com]
    apiVersions: [v1]
    resources: [pumps]
    operations: [CREATE]
