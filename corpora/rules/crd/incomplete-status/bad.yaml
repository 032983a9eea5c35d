apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: pumps.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Pump
    plural: pumps
  version: v1
status: # expect: warning
  acceptedNames:
    kind: ""
    plural: ""
