swagger: '2.0'
info: {title: Loom, version: v1}
paths: {}
definitions:
  io.k8s.apiextensions-apiserver.pkg.apis.v1.JSON_v2:
    type: object
    properties:
      spec:
        type: object
