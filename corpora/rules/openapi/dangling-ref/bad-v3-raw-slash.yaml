openapi: 3.0.0
info: {title: Loom, version: v1}
paths: {}
components:
  schemas:
    com.example.loom.v1.Loom:
      type: object
      properties:
        spec:
          $ref: '#/components/schemas/example.com/loom/api/v1.LoomSpec' # expect: error
    example.com/loom/api/v1.LoomSpec:
      type: object
