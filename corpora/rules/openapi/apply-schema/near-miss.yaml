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
          x-kubernetes-list-type: atomic
          x-kubernetes-patch-strategy: replace
        selector:
          type: object
          x-kubernetes-patch-strategy: replace
