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
            required: [ports, labels]
            x-kubernetes-validations:
            - rule: self.panels > 0 || !has(self.panels)
            - rule: self.?fuel.orValue('') != 'coal'
            - rule: self.ports.filter(p, has(p.number)).all(p, p.number > 0)
            - rule: "!('tier' in self.labels) || self.labels['tier'] != 'none'"
            - rule: has(self.fuel) == has(oldSelf.fuel) && (!has(self.fuel) || self.fuel == oldSelf.fuel)
            properties:
              fuel:
                type: string
                maxLength: 20
              panels:
                type: integer
              ports:
                type: array
                maxItems: 8
                items:
                  type: object
                  properties:
                    number:
                      type: integer
              labels:
                type: object
                maxProperties: 8
                additionalProperties:
                  type: string
                  maxLength: 20
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: valves.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Valve
    plural: valves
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
            x-kubernetes-validations:
            - rule: has(self.fuel) == has(self.panels)
            - rule: "!has(self.fuel) || self.panels == 0"
            properties:
              fuel:
                type: string
                maxLength: 20
              panels:
                type: integer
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
            x-kubernetes-validations:
            - rule: self.panels < 9
            properties:
              fuel:
                type: string
                maxLength: 20
              panels:
                type: integer
                default: 0
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: wells.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Well
    plural: wells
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
            oneOf:
            - required: [fuel]
            - required: [panels]
            x-kubernetes-validations:
            - rule: has(self.fuel) || self.panels > 0
            properties:
              fuel:
                type: string
                maxLength: 20
              panels:
                type: integer
