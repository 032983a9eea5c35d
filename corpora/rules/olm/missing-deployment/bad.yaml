apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: pumps.v1.1.0
spec:
  version: 1.1.0
  install: {strategy: deployment, spec: {deployments: [{name: pumps-controller}]}}
  webhookdefinitions:
    - type: ValidatingAdmissionWebhook
      deploymentName: controller-manager # expect: error
  apiservicedefinitions:
    owned:
      - {group: metrics.example.com, version: v1, kind: Flow, deploymentName: flows} # expect: error
