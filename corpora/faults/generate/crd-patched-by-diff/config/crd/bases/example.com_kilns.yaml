---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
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
              cone:
                format: int32
                type: integer
              site:
                nullable: true
                type: string
            required:
            - cone
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
