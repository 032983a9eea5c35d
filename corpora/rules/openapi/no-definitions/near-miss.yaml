openapi: 3.0.0
info: {title: Logs, version: v1}
paths:
  /logs/:
    get:
      responses:
        '401': {description: Unauthorized}
