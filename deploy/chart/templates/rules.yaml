{{- with .Values.monitoring.rules }}
{{- if .enabled }}
{{- $name := include "cozy-doctor.name" $ }}
{{- $cluster := printf "cluster=%q" $.Values.clusterName }}
{{- $logs := printf "Read the last run's log: %s -n %s logs -l app.kubernetes.io/instance=%s --tail=100" (include "cozy-doctor.kubectl" $) $.Release.Namespace $.Release.Name }}
{{- $cronJob := printf "{namespace=%q, cronjob=%q}" $.Release.Namespace $name }}
{{- /* A value that is missing, as after --reuse-values, means true. */}}
{{- $pushed := ne (toString .pushgateway) "false" }}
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
            {{- if $pushed }}
            time() - max by (cluster) (cozy_doctor_last_success_timestamp_seconds{ {{- $cluster -}} }) > {{ int .staleAfterSeconds }}
            {{- else }}
            time() - (max(kube_cronjob_status_last_successful_time{{ $cronJob }}) or max(kube_cronjob_created{{ $cronJob }})) > {{ int .staleAfterSeconds }}
            {{- end }}
          labels:
            cluster: {{ $.Values.clusterName | quote }}
            severity: warning
            service: cozy-doctor
            exported_instance: {{ $.Values.clusterName | quote }}
          annotations:
            summary: No recent run of cozy doctor has succeeded, so its silence does not mean health.
            description: {{ quote $logs }}
        {{- if $pushed }}
        {{- /* Every tenant's VMAlert runs every rule. Only the platform's storage knows the CronJob. */}}
        - alert: CozyDoctorAbsent
          expr: |-
            absent(cozy_doctor_last_success_timestamp_seconds{ {{- $cluster -}} })
            and on () kube_cronjob_created{{ $cronJob }}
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
{{- end }}
