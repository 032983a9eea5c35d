apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: a
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pumps]
  paramKind: {apiVersion: example.com/v1beta1, kind: Pump} # expect: warning
  validations:
  - expression: object.spec.litres <= params.spec.litres
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: b
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pumps]
  paramKind: {apiVersion: example.com/v1, kind: Pumps} # expect: warning
  validations:
  - expression: object.spec.litres <= params.spec.litres
---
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
  paramKind: {apiVersion: example.com/v1, kind: Pump}
  validations:
  - expression: object.spec.litres <= params.spec.litres # expect: warning
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pump-rules
spec:
  policyName: pump-rules
  validationActions: [Deny]
