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
    current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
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
            default:
              conditions:
              - {type: Accepted, status: Unknown}
            properties:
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
