---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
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
              fuel:
                enum:
                - Gas
                - Wood
                type: string
              shelves:
                items:
                  type: string
                type: array
            required:
            - fuel
            type: object
        type: object
    served: true
    storage: true
