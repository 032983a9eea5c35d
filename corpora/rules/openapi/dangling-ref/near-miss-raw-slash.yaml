swagger: '2.0'
info: {title: Loom, version: v1}
paths: {}
definitions:
  com.example.loom.v1.Loom:
    type: object
    properties:
      spec:
        $ref: '#/definitions/example.com/loom/api/v1.LoomSpec'
  example.com/loom/api/v1.LoomSpec:
    type: object
