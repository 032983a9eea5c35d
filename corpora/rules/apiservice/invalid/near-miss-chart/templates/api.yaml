apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.example.com
spec:
  group: example.com
  version: v1
  groupPriorityMinimum: 1000
  versionPriority: 15
  service: {name: pumps, namespace: pumps}
  {{- if .Values.insecure }}
  insecureSkipTLSVerify: true
  {{- end }}
  {{- if not .Values.insecure }}
  caBundle: Cg==
  {{- end }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v2.example.com
spec:
  group: example.com
  version: v2
  {{- toYaml .Values.priorities | nindent 2 }}
  service: {name: pumps, namespace: pumps}
