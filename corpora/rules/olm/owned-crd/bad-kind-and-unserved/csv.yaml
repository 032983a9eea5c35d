apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: pumps.v1.1.0
spec:
  version: 1.1.0
  install: {strategy: deployment, spec: {deployments: [{name: pumps-controller}]}}
  customresourcedefinitions:
    owned:
      - name: pumps.example.com
        kind: pump # expect: error
        version: v1
      - {name: pumps.example.com, kind: Pump, version: v1beta1} # expect: error
