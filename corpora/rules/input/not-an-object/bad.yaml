apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
---
data: # expect: error
  colour: blue
