apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pumps
spec:
  minAvailable: 1
