swagger: '2.0'
info: {title: Loom, version: v1}
paths: {}
definitions:
  example.com/loom/api/v1.Loom: # expect: error
    type: object
    properties:
      spec:
        type: object
