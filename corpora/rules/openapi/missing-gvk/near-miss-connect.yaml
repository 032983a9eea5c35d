swagger: '2.0'
info: {title: Loom, version: v1}
paths:
  /apis/loom.example.com/v1/looms:
    post:
      x-kubernetes-action: connect
      x-kubernetes-group-version-kind: {group: loom.example.com, version: v1, kind: LoomExecOptions}
      responses:
        '200':
          description: Done.
          schema:
            $ref: '#/definitions/com.example.loom.v1.Loom'
definitions:
  com.example.loom.v1.Loom:
    type: object
    properties:
      spec:
        type: object
