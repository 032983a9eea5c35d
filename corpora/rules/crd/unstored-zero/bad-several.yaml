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
    additionalPrinterColumns:
    - name: Site
      type: string
      jsonPath: .spec.site
      priority: 0 # expect: warning
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: []
            properties:
              site:
                type: string
                nullable: false
                description: ""
