openapi: 3.0.0
info: {title: Loom, version: v1}
paths: {}
components:
  schemas:
    com.example.loom.v1.Loom:
      type: object
      properties:
        colour:
          type: string
          nullable: true
