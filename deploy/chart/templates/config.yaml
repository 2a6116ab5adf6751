{{- with .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cozy-doctor.metadata" $ | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml . | nindent 4 }}
{{- end }}
