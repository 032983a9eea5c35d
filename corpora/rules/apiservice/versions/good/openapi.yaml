swagger: "2.0"
info: {title: Pumps, version: "1"}
paths:
  /apis/example.com/v1/pumps:
    get: {responses: {"200": {description: OK}}}
definitions:
  com.example.Litres: {type: integer}
