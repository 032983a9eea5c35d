apiVersion: example.com/v1
kind: Pump # expect: error
metadata:
  name: main
