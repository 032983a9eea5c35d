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
    kind: XPump # expect: error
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
                maxLength: 20
