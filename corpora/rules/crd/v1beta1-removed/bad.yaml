apiVersion: apiextensions.k8s.io/v1beta1 # expect: error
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
