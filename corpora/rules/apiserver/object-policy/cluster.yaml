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
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [site]
            properties:
              site: {type: string}
              litres: {type: integer, default: 10}
              fuel: {type: string}
              max-flow: {type: integer, default: 1}
              valves:
                type: array
                default: []
                items:
                  type: object
                  properties:
                    size: {type: integer}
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
  validations:
  - expression: object.spec.litres <= 50
    messageExpression: "string(object.spec.litres) + ' litres are too many'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pump-rules
spec:
  policyName: pump-rules
  validationActions: [Deny]
  matchResources:
    objectSelector:
      matchExpressions: [{key: exempt, operator: DoesNotExist}]
