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
                maxLenght: 20 # expect: warning
            x-kubernetes-validations:
            - rule: has(self.site)
              mesage: a site is needed # expect: warning
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true # expect: warning
          litres: # expect: warning
            type: integer
