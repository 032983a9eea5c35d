apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [all.yaml]
patches:
- target: {kind: ClusterRole}
  patch: |
    - {op: add, path: /rules/-, value: {apiGroups: [example.com], resources: [pumps/status], verbs: [patch]}}
