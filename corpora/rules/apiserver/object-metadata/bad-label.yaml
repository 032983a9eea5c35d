apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
  labels:
    spare: true # expect: error
spec:
  site: north
