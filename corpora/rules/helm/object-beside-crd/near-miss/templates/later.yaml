{{- if .Capabilities.APIVersions.Has "example.com/v1" }}
apiVersion: example.com/v1
kind: Pump
metadata:
  name: main
{{- end }}
