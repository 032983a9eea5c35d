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
          metadata:
            type: object
          spec:
            type: object
            properties:
              free:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              switch:
                type: object
                maxProperties: 0
              profile:
                type: object
                properties:
                  type:
                    type: string
                    enum: [Old]
                  old:
                    type: object
              source:
                type: object
                oneOf:
                - required: [local]
                properties:
                  local:
                    type: object
