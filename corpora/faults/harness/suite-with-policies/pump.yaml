apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
spec:
  site: north
  litres: 90
