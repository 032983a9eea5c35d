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
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: C0
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: C1
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: C2
      type: string
      jsonPath: .metadata.labels.example\.com/site
    - name: C3
      type: string
      jsonPath: .status.conditions
    - name: C4
      type: string
      jsonPath: .status.conditions[-1:].type
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status:
            type: object
            properties:
              phase:
                type: string
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type:
                      type: string
                    status:
                      type: string
