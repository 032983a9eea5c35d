apiVersion: example.com/v1
kind: Pump
metadata:
  name: main
  namespace: prod
spec:
  site: north
