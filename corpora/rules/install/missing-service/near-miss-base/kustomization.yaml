apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: pumps-
resources: [all.yaml]
namespace: pumps
configurations: [references.yaml]
