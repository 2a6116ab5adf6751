{{/* A CronJob's name may have 52 characters. */}}
{{- define "cozy-doctor.name" -}}
{{- contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{/* For objects outside the release's namespace, where a release of the same name may exist. */}}
{{- define "cozy-doctor.globalName" -}}
{{ include "cozy-doctor.name" . }}.{{ .Release.Namespace }}
{{- end -}}

{{- define "cozy-doctor.reportName" -}}
{{ include "cozy-doctor.name" . }}-report
{{- end -}}

{{/* How a command that a person will paste begins. */}}
{{- define "cozy-doctor.kubectl" -}}
kubectl{{ with .Values.context }} --context {{ replace "'" "'\\''" . | squote }}{{ end }}
{{- end -}}

{{- define "cozy-doctor.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "cozy-doctor.metadata" -}}
name: {{ include "cozy-doctor.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "cozy-doctor.labels" . | nindent 2 }}
{{- end -}}
