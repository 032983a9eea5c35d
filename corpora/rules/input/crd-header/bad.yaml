apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefintion # expect: error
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
apiVersion: apiextension.k8s.io/v1 # expect: error
kind: CustomResourceDefinition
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
apiVersion: apiextensions.k8s.io/v2 # expect: error
kind: CustomResourceDefinition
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
apiVersion: apiextensions.k8s.io/v1 # expect: error
metadata:
  name: pipes.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pipe, plural: pipes}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
