apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1beta1.example.com
spec:
  group: example.com
  version: v1beta1 # expect: warning
  groupPriorityMinimum: 1000
  versionPriority: 10
  service: {name: pumps-webhook, namespace: pumps}
