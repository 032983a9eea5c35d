apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: pumps.v1.2.0
spec:
  version: 1.2.0
  replaces: pumps.v1.1.0
