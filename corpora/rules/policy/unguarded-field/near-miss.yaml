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
  matchConditions:
  - {name: fuelled, expression: has(object.spec.fuel)}
  validations:
  - expression: object.spec.fuel != 'Coal'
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
  validations:
  - expression: has(object.spec.fuel)
  - expression: object.spec.fuel != 'Coal'
  - expression: object.spec.valves.filter(v, has(v.size)).all(v, v.size > 0)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: c
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pumps]
  variables:
  - {name: fuel, expression: object.spec.fuel}
  validations:
  - expression: "!has(object.spec.fuel) || variables.fuel != 'Coal'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: d
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pumps]
  validations:
  - expression: object.spec.?fuel.orValue('') == '' || object.spec.fuel != 'Coal'
