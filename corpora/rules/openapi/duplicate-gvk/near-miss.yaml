swagger: '2.0'
info: {title: Loom, version: v1}
paths: {}
definitions:
  com.example.loom.v1.Loom:
    type: object
    properties:
      spec:
        type: object
    x-kubernetes-group-version-kind:
    - group: loom.example.com
      version: v1
      kind: Loom
  org.example.v1.Loom:
    type: object
    properties:
      spec:
        type: object
    x-kubernetes-group-version-kind:
    - group: example.org
      version: v1
      kind: Loom
