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
            - rule: "!has(self.fuel) || self.fuel == oldSelf.fuel" # expect: warning
            - rule: self.ports.all(p, p.number > 0) # expect: warning
            - rule: self.labels['tier'] != 'none' # expect: warning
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
