apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pumps.example.com
spec:
  group: example.com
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
              total:
                type: integer
                maximum: 9223372036854775807 # expect: error
              count:
                type: integer
                minimum: 0.5 # expect: error
              ratio:
                type: number
                format: float
                maximum: 1.0e+39 # expect: error
