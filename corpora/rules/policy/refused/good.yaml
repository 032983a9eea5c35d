apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pump-rules
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: [UPDATE]
      resources: [pumps]
  validations:
  - expression: object.spec.site == oldObject.spec.site
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pump-rules
spec:
  policyName: pump-rules
  validationActions: [Deny]
