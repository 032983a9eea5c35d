apiVersion: example.com/v1
kind: Pump
metadata:
  name: pump-1
spec:
  site: north
