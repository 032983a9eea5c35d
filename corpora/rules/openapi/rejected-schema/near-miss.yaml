swagger: '2.0'
info: {title: Loom, version: v1}
paths: {}
definitions:
  com.example.loom.v1.Loom:
    type: object
    properties:
      any: {}
      one:
        type: [string]
      list:
        type: array
        items: {}
      parent:
        $ref: '#/definitions/com.example.loom.v1.Loom'
        description: Beside a reference.
      unread:
        allOf:
        - type: array
