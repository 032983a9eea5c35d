apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pump-guard
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: [DELETE]
      resources: [pumps]
  matchConditions:
  - name: not-an-engineer
    expression: "!('engineers' in request.userInfo.groups)"
  validations:
  - expression: oldObject.spec.litres == 0 || authorizer.requestResource.check('drain').allowed()
    message: drain the pump first
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pump-guard
spec:
  policyName: pump-guard
  validationActions: [Deny]
