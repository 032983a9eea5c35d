apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: pumps
value: {{ .Values.priority }}
