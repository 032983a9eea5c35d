{{- if .Values.example }}
apiVersion: example.com/v1
kind: Pump
metadata:
  name: main
{{- end }}
