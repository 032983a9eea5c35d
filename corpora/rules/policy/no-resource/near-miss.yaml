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
      resources: [pumps, reservoirs]
  validations:
  - expression: object.spec.litres <= 100
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: b
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [other.example.org]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pump]
  validations:
  - expression: object.spec.litres <= 100
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: c
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ["", apps]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods/exec, deployments]
  validations:
  - expression: object.spec.litres <= 100
