apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  colour: blue
data: # expect: error
  size: large
