swagger: '2.0'
info: {title: Loom, version: v1}
paths: {}
definitions:
  com.example.loom.v1.LoomList:
    type: object
    properties:
      items:
        type: array
        items: {}
    x-kubernetes-group-version-kind:
    - group: loom.example.com
      version: v1
      kind: LoomList
  com.example.loom.v1.FrameList:
    type: object
    properties:
      items:
        type: array
        items: {}
    x-kubernetes-group-version-kind:
    - group: loom.example.com
      version: v1
      kind: LoomList # expect: error
