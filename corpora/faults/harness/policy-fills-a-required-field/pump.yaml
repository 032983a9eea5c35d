apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
spec:
  litres: 5
