openapi: 3.0.0
info: {title: Loom, version: v1}
paths:
  /apis/loom.example.com/v1/looms:
    post:
      x-kubernetes-action: post
      x-kubernetes-group-version-kind: {group: loom.example.com, version: v1, kind: Loom}
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/com.example.loom.v1.Loom'
components:
  schemas:
    com.example.loom.v1.Loom:
      type: object
      properties:
        spec:
          type: object
      x-kubernetes-group-version-kind:
      - group: loom.example.com
        version: v1
        kind: Loom
