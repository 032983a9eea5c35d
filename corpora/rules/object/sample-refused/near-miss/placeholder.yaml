apiVersion: example.com/v1
kind: Pump
metadata:
  name: north
spec:
  litres: <LITRES>
