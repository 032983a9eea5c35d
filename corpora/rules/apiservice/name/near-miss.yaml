apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.$GROUP
spec:
  group: example.com
  version: v2
  groupPriorityMinimum: 1000
  versionPriority: 10
  service: {name: pumps-webhook, namespace: pumps}
