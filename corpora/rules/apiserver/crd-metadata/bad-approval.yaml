apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: # expect: error
  name: pumps.pumps.k8s.io
spec:
  group: pumps.k8s.io
  scope: Namespaced
  names:
    kind: Pump
    plural: pumps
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
              size:
                type: integer
