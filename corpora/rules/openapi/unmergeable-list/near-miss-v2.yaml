swagger: "2.0"
info: {title: Loom, version: v1}
paths: {}
definitions:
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
      optional:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [colour]
        items:
          $ref: "#/definitions/com.example.loom.v1.Thread"
