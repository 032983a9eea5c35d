apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
  namespace: works
spec:
  site: north
  litres: 90
