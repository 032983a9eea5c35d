apiVersion: v1
kind: Namespace
metadata:
  name: works
  labels: {tier: gold}
