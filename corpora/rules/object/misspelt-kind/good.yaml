apiVersion: example.com/v1
kind: Pump
metadata:
  name: letters
spec:
  site: north
