{{ required "name it" .Values.name }}
---
{{ .Values.a.b }}
{{ if .Values.off }}{{ trunc 63 }}{{ end }}
