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
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              site:
                type: string
                pattern: /^[a-z]+$/ # expect: error
              quoted:
                type: string
                pattern: '"^[a-z]+$"' # expect: error
              block:
                type: string
                pattern: | # expect: error
                  ^[a-z]+$
              price:
                type: string
                pattern: ^$[0-9]+$ # expect: error
              digest:
                type: string
                maxLength: 40
                pattern: ^[0-9a-f]{64}$ # expect: error
              mode:
                type: string
                enum: [Fast, Slow]
                pattern: ^[a-z]+$ # expect: error
