openapi: 3.0.0
info: {title: Loom, version: v1}
paths: {}
components:
  schemas:
    com.example.loom.v1.Thread:
      type: object
      x-kubernetes-map-type: atomic
      required: [name]
      properties:
        name: {type: string}
        colour: {type: string}
        ply: {type: integer, default: 1}
    com.example.loom.v1.Weave:
      type: object
      properties:
        threads:
          type: array
          x-kubernetes-list-type: set # expect: warning
          items:
            $ref: "#/components/schemas/com.example.loom.v1.Thread"
