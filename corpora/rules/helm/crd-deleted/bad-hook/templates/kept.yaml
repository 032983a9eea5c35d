apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: valves.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Valve, plural: valves}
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
            properties:
              litres: {type: integer, maximum: 100}
