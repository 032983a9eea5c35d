apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: water
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  wait: true
  healthCheckExprs:
  - apiVersion: example.com/v1
    kind: Pump
    current: status.phase # expect: error
---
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
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status:
            type: object
            properties:
              phase:
                type: string
                enum: [Pending, Running, Failed]
              ready:
                type: boolean
              failureReason:
                type: string
              details:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              conditions:
                type: array
                items:
                  type: object
                  required: [type, status]
                  properties:
                    type:
                      type: string
                    status:
                      type: string
                      enum: ['True', 'False', Unknown]
                    reason:
                      type: string
