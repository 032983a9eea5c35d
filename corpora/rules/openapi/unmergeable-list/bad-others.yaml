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
        rows:
          type: array
          x-kubernetes-list-type: set # expect: warning
          items: {type: array, items: {type: string}}
        merged:
          type: array
          x-kubernetes-patch-strategy: merge # expect: warning
          items:
            $ref: "#/components/schemas/com.example.loom.v1.Thread"
        words:
          type: array
          x-kubernetes-list-type: map # expect: warning
          x-kubernetes-list-map-keys: [name]
          items: {type: string}
        misspelt:
          type: array
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [Name] # expect: warning
          items:
            $ref: "#/components/schemas/com.example.loom.v1.Thread"
        optional:
          type: array
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [colour] # expect: warning
          items:
            $ref: "#/components/schemas/com.example.loom.v1.Thread"
