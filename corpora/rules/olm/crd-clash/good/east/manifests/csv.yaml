apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: east.v1.0.0
spec:
  version: 1.0.0
  customresourcedefinitions: {owned: [{name: pumps.example.com, kind: Pump, version: v1}]}
