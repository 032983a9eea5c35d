apiVersion: example.com/v1
kind: Pump
metadata:
  name: Pump_1 # expect: error
spec:
  site: north
