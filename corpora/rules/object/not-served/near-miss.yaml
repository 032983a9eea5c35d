apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
spec:
  site: north
---
apiVersion: example.org/v2
kind: Pump
metadata:
  name: one
spec:
  site: north
