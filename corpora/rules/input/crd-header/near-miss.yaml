apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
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
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.crossplane.io/v1alpha1
kind: ManagedResourceDefinition
metadata:
  name: tanks.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Tank, plural: tanks}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apis.kcp.io/v1alpha1
kind: APIResourceSchema
metadata:
  name: valves.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Valve, plural: valves}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: pumps
spec:
  crd:
    spec:
      names: {kind: Pump}
---
# A patch, whose target the kustomization names.
kind: CustomResourceDefinition
metadata:
  name: pumps.example.com
spec:
  conversion: {strategy: None}
