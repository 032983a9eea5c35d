---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kilns.example.com
spec:
  group: example.com
  names:
    kind: Kiln
    listKind: KilnList
    plural: kilns
    singular: kiln
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              cone:
                format: int32
                type: integer
              site:
                items:
                  type: integer
                type: array
            required:
            - cone
            type: object
        required:
        - spec
        type: object
