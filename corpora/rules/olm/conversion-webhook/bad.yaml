apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: pumps.v1.1.0
spec:
  version: 1.1.0
  install: {strategy: deployment, spec: {deployments: [{name: pumps-controller}]}}
  installModes:
    - {type: OwnNamespace, supported: true} # expect: error
    - {type: AllNamespaces, supported: true}
  webhookdefinitions:
    - type: ConversionWebhook
      deploymentName: pumps-controller
      admissionReviewVersions: [v1]
      conversionCRDs: [pump.example.com] # expect: error
    - type: ConversionWebhook
      deploymentName: pumps-controller
      admissionReviewVersions: [v1alpha1] # expect: error
      conversionCRDs: [] # expect: error
  customresourcedefinitions:
    owned:
      - name: pumps.example.com
        kind: Pump
        version: v1
