swagger: '2.0'
info: {title: Pumps, version: v1}
paths: {}
definitions:
  com.example.v1.Pump:
    type: object
    properties:
      spec:
        $ref: '#/definitions/com.example.v1.PumpSpec'
  com.example.v1.PumpSpec:
    type: object
    properties:
      size:
        type: integer
      backup:
        $ref: '#/definitions/com.example.v1.PumpSpec'
