apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: pumps
spec:
  interval: 10m
  path: ./pumps
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  healthChecks:
  - apiVersion: apps/v1
    kind: Job # expect: warning
    name: pumps
  - kind: Service # expect: warning
    name: pumps
  - apiVersion: helm.toolkit.fluxcd.io
    kind: HelmRelease # expect: warning
    name: pumps
  - apiVersion: example.com/v1
    kind: Pumps # expect: warning
    name: pumps
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pumps.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pump, plural: pumps}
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
                maxLength: 63
