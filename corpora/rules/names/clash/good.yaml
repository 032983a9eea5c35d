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
    shortNames: [tk]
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
              site:
                type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tickets.desk.example.com
spec:
  group: desk.example.com
  scope: Namespaced
  names:
    kind: Ticket
    plural: tickets
    shortNames: [tkt]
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
              site:
                type: string
