apiVersion: policy/v1beta1 # expect: warning
kind: PodSecurityPolicy
metadata:
  name: {{ .Release.Name }}
