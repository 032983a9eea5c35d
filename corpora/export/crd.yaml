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
            required: [site, note, litres]
            properties:
              site:
                type: string
                pattern: ^[[:lower:]]+$
                x-kubernetes-validations:
                - rule: self == oldSelf
              note:
                type: string
                nullable: true
              litres:
                type: integer
                default: 10
                minimum: 0
                exclusiveMinimum: true
              port:
                x-kubernetes-int-or-string: true
                anyOf: [{type: integer}, {type: string}]
              address:
                type: string
                oneOf: [{format: ipv4}, {format: ipv6}]
              tags:
                type: array
                x-kubernetes-list-type: set
                items:
                  type: string
              values:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              template:
                type: object
                x-kubernetes-embedded-resource: true
                properties:
                  data:
                    type: string
