apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
spec:
  site: north
---
apiVersion: example.com/v1
kind: Pump
metadata:
  name: two
spec:
  site: south
  minutes: 5
