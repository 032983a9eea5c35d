apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
  finalizers:
  - cleanup
spec:
  site: north
