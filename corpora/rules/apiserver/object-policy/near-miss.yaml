apiVersion: example.com/v1
kind: Pump
metadata:
  name: one
  labels: {exempt: always}
spec:
  site: north
  litres: 90
