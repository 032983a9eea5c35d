apiVersion: v1
metadata: {name: pumps}
{{- if .Values.enabled }}
kind: ConfigMap
{{- end }}
