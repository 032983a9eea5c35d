apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/pumps.yaml
# Not released yet:
# - bases/valves.yaml
