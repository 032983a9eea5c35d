apiVersion: policy/v1beta1 # expect: warning
kind: PodDisruptionBudget
metadata:
  name: pumps
spec:
  minAvailable: 1
