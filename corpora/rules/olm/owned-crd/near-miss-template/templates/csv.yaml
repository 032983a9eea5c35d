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
        kind: Pump
        version: v1alpha1
      - {name: valves.example.com, kind: Valve, version: v1}
