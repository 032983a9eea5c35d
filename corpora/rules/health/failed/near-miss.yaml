apiVersion: example.com/v1
kind: Pump
metadata:
  name: north
  generation: 2
status:
  conditions:
  - type: Stalled
    status: "False"
