apiVersion: example.com/v1
kind: Pump
metadata:
  name: north
  generation: 2
status:
  phase: Failed # expect: note
