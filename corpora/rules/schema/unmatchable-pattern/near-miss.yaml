apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pumps.example.com
spec:
  group: example.com
  names:
    kind: Pump
    plural: pumps
  scope: Namespaced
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
              site:
                type: string
                pattern: ^$|^[^$]+\$$
              digest:
                type: string
                maxLength: 64
                pattern: ^[0-9a-f]{64}$
              mode:
                type: string
                enum: [fast, Slow]
                pattern: ^[a-z]+$
