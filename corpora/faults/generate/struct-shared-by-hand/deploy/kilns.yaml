apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kilns.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kiln, plural: kilns}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          intake:
            type: object
            properties:
              damper: {type: string}
          exhaust:
            type: object
            properties:
              damper: {type: string}
              filter: {type: string}
