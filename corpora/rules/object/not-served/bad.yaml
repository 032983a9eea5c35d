apiVersion: example.com/v2 # expect: error
kind: Pump
metadata:
  name: one
spec:
  site: north
