openapi: 3.0.0
info: {title: Loom, version: v1}
paths: {}
components:
  schemas:
    com.example.loom.v1.Loom:
      type: object
      properties:
        threads:
          type: array
          items:
            type: object
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [name]
