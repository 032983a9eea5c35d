swagger: '2.0'
info: {title: Loom, version: v1}
paths: {}
definitions:
  com.example.loom.v1.Loom:
    type: object
    properties:
      colour:
        type: string
        required: true # expect: error
