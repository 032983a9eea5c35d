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
    schema: &schema
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {litres: {type: integer}}}
  - {name: v1beta1, served: false, storage: false, schema: *schema}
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
    apiVersions: [v1beta1]
    resources: [pumps]
    operations: [CREATE]
