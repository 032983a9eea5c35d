apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: kilns.example.com
spec:
  group: example.com
  names: {kind: Kiln, plural: kilns}
  scope: Namespaced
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
            properties:
              cooling: {type: string}
              door:
                type: object
                properties:
                  locks: {type: boolean, default: true}
