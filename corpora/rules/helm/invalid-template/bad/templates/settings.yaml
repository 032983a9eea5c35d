apiVersion: v1
metadata: {name: pumps}
{{- if .Values.enabled }} # expect: error
kind: ConfigMap
