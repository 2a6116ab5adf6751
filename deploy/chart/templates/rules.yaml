{{- with .Values.monitoring.rules }}
{{- if .enabled }}
{{- $name := include "cozy-doctor.name" $ }}
{{- $cluster := printf "cluster=%q" $.Values.clusterName }}
{{- $logs := printf "Read the last run's log: kubectl -n %s logs -l app.kubernetes.io/instance=%s --tail=100" $.Release.Namespace $.Release.Name }}
apiVersion: operator.victoriametrics.com/v1beta1
kind: VMRule
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge (include "cozy-doctor.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  groups:
    - name: cozy-doctor
      rules:
        - alert: CozyDoctorNotSucceeding
          expr: |-
            time() - max by (cluster) (cozy_doctor_last_success_timestamp_seconds{ {{- $cluster -}} }) > {{ int .staleAfterSeconds }}
          labels:
            severity: warning
            service: cozy-doctor
            exported_instance: {{ $.Values.clusterName | quote }}
          annotations:
            summary: No recent run of cozy doctor has succeeded, so its silence does not mean health.
            description: {{ quote $logs }}
        - alert: CozyDoctorAbsent
          expr: |-
            absent(cozy_doctor_last_success_timestamp_seconds{ {{- $cluster -}} })
          for: {{ int .staleAfterSeconds }}s
          labels:
            severity: warning
            service: cozy-doctor
            exported_instance: {{ $.Values.clusterName | quote }}
          annotations:
            summary: There is no record of a successful run of cozy doctor.
            description: {{ printf "Check that the Pushgateway is scraped with honorLabels. %s" $logs | quote }}
        - alert: CozyDoctorChecksIncomplete
          expr: |-
            sum by (cluster) (cozy_doctor_check_incomplete{ {{- $cluster -}} }) > 0
          for: {{ int .staleAfterSeconds }}s
          labels:
            severity: warning
            service: cozy-doctor
            exported_instance: {{ $.Values.clusterName | quote }}
          annotations:
            summary: 'cozy doctor cannot complete {{ "{{ $value }}" }} of its checks.'
            description: {{ quote $logs }}
        {{- if .incidents }}
        - alert: CozyDoctorIncidents
          expr: |-
            max by (cluster, severity) (cozy_doctor_incidents{ {{- $cluster -}} , severity!="info"}) > 0
          labels:
            service: cozy-doctor
            exported_instance: '{{ "{{ $labels.cluster }}/{{ $labels.severity }}" }}'
          annotations:
            summary: '{{ "Incidents of severity {{ $labels.severity }}: {{ $value }}." }}'
            description: Run cozy doctor for the causes and the commands that fix them.
        {{- end }}
{{- end }}
{{- end }}
