{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
apiVersion: grafana.integreatly.org/v1beta1
kind: GrafanaDashboard
metadata:
  name: {{ include "cozy-doctor.globalName" $ }}
  namespace: {{ quote .namespace }}
  labels:
    {{- include "cozy-doctor.labels" $ | nindent 4 }}
spec:
  folder: {{ quote .folder }}
  instanceSelector:
    matchLabels:
      {{- toYaml .instanceSelector | nindent 6 }}
  json: |
    {{- $.Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
{{- end }}
