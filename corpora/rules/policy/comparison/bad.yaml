apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pump-rules
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pumps]
  validations:
  - expression: object.spec.litres != '0' # expect: warning
  - expression: object.spec.site in [1, 2] # expect: warning
