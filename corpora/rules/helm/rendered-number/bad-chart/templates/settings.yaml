apiVersion: v1
kind: ConfigMap
metadata: {name: pumps}
data:
  maxBytes: {{ .Values.maxBytes | quote }}
  maxItems: {{ .Values.maxItems | int | quote }}
