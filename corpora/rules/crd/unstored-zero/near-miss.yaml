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
    subresources: {}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              site:
                type: string
                minLength: 0
                default: ""
              isOn:
                type: boolean
                default: false
              limits:
                type: object
                default: {}
                x-kubernetes-preserve-unknown-fields: true
