apiVersion: example.com/v1
kind: Pump
metadata:
  name: main
spec:
  site: south
