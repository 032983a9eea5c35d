apiVersion: example.com/v1
kind: Pump
metadata:
  name: main
  annotations:
    helm.sh/hook: post-install
