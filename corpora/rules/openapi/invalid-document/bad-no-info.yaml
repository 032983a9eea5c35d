swagger: '2.0'
paths: {}
definitions:
  com.example.loom.v1.Loom:
    type: object
    properties:
      spec:
        type: object
