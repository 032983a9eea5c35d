apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: plumbing.v1.0.0
spec:
  displayName: Plumbing
  version: 1.0.0
  installModes:
  - {type: AllNamespaces, supported: true}
  install:
    strategy: deployment
    spec:
      clusterPermissions:
      - serviceAccountName: plumbing
        rules:
        - {apiGroups: [example.com], resources: [pumps], verbs: [list, watch]}
        - {apiGroups: [""], resources: [secrets], verbs: [list, watch]}
      deployments:
      - name: plumbing
        spec:
          selector: {matchLabels: {app: plumbing}}
          template:
            metadata: {labels: {app: plumbing}}
            spec:
              serviceAccountName: plumbing
              containers:
              - {name: manager, image: "registry.example.com/plumbing:1"}
