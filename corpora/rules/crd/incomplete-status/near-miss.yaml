apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: pumps.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Pump
    plural: pumps
  version: v1
status:
  acceptedNames:
    kind: ""
    plural: ""
  conditions: null
  storedVersions: []
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tanks.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Tank
    plural: tanks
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
              phase:
                type: string
status:
  acceptedNames:
    kind: ""
    plural: ""
