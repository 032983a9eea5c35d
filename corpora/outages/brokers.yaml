apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: brokers.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Broker
    plural: brokers
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status:
            type: object
            properties:
              phase:
                type: string
