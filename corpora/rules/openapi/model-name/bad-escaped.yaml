openapi: 3.0.0
info: {title: Loom, version: v1}
paths: {}
components:
  schemas:
    example.com~1loom~1api~1v1.Loom: # expect: error
      type: object
      properties:
        spec:
          type: object
