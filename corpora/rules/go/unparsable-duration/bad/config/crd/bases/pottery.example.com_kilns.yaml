---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: kilns.pottery.example.com
spec:
  group: pottery.example.com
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
              keep:
                pattern: ^[0-9]+(m|h|d)$
                type: string
              soak:
                pattern: ^[0-9]+(m|h|d)$
                type: string
            required:
            - keep
            - soak
            type: object
          status:
            properties:
              observedGeneration:
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
