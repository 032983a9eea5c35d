openapi: 3.0.0
info: {title: Loom, version: v1}
paths: {}
components:
  schemas:
    com.example.loom.v1.Weave:
      type: object
      required: [threads]
      properties:
        threads:
          type: integer
