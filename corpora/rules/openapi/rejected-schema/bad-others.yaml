swagger: '2.0'
info: {title: Loom, version: v1}
paths: {}
definitions:
  com.example.loom.v1.Loom:
    type: object
    properties:
      size:
        type: [string, integer] # expect: error
      pattern:
        type: file # expect: error
      parent:
        $ref: '#/definitions/com.example.loom.v1.Loom'
        type: object # expect: error
      child:
        $ref: '#/definitions/com.example.loom.v1.Loom'
        properties: # expect: error
          name: {}
