apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
spec: # expect: error
  site: north
  litres: 10
  spare: 20
