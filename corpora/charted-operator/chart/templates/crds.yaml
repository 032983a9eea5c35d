{{- $crd := .Files.Get "crds/ovens.yaml" | fromYaml }}
{{- if .Values.converts }}
{{- $_ := set $crd.spec "conversion" (dict "strategy" "Webhook") }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: crds-to-apply
data:
  ovens.yaml: |
    {{- toYaml $crd | nindent 4 }}
