apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
  finalizers:
  - example.com/cleanup
spec:
  site: north
