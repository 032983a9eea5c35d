apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xpumps.example.com
spec:
  group: example.com
  names:
    kind: XPump
    plural: xpumps
  claimNames:
    kind: Pump
    plural: pumps
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              site:
                type: string
                maxlength: 20
            x-kubernetes-preserve-unknown-fields: true
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 30
        required: [spec]
