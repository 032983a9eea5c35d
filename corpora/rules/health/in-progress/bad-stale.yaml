apiVersion: example.com/v1
kind: Pump
metadata:
  name: north
  generation: 2
status:
  observedGeneration: 1 # expect: warning
  conditions:
  - type: Ready
    status: "True"
