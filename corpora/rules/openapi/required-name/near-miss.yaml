openapi: 3.0.0
info: {title: Loom, version: v1}
paths: {}
components:
  schemas:
    com.example.loom.v1.Weave:
      type: object
      required: [thread]
      properties:
        threads:
          type: integer
      x-kubernetes-preserve-unknown-fields: true
