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
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: object.spec.litres <= int(params.data.litres)
    messageExpression: "'at most ' + params.data.litres + ' litres'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pump-rules
spec:
  policyName: pump-rules
  validationActions: [Deny]
  paramRef: {name: pump-limits, namespace: works, parameterNotFoundAction: Deny}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: pump-limits, namespace: works}
data: {litres: "50"}
