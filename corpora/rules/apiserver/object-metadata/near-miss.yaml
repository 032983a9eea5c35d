apiVersion: example.com/v1
kind: Pump
metadata:
  generateName: pump-
spec:
  site: north
