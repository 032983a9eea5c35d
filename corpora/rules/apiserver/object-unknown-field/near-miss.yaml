apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
  annotations:
    liters: ten
spec:
  site: north
