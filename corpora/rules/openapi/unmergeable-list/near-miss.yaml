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
        words:
          type: array
          x-kubernetes-list-type: set
          items: {type: string}
        named:
          type: array
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [name, colour]
          items:
            $ref: "#/components/schemas/com.example.loom.v1.Thread"
        defaulted:
          type: array
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [ply]
          items:
            $ref: "#/components/schemas/com.example.loom.v1.Thread"
        merged:
          type: array
          x-kubernetes-patch-strategy: merge
          x-kubernetes-patch-merge-key: name
          items:
            $ref: "#/components/schemas/com.example.loom.v1.Thread"
        overruled:
          type: array
          x-kubernetes-patch-strategy: merge
          x-kubernetes-list-type: atomic
          items:
            $ref: "#/components/schemas/com.example.loom.v1.Thread"
        free:
          type: array
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [name]
          items: {type: object}
