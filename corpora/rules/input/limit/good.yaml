apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
spec:
  a0: &a0 [x, x]
  a1: &a1 [*a0, *a0]
