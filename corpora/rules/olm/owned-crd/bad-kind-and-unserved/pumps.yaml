apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pumps.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pump, plural: pumps}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: &schema
          type: object
          properties:
            spec:
              type: object
              properties:
                litres: {type: integer, maximum: 100}
                ports: {type: array, items: {type: object, properties: {name: {type: string}}}}
                settings: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: *schema}}
