apiVersion: batch/v1
kind: Job
metadata:
  name: apply-crds
  annotations:
    "helm.sh/hook": pre-upgrade
