{{- /* The rules for logs and metrics, by namespace. The key "" stands for the whole cluster. */ -}}
{{- $rules := dict -}}
{{- if (.Values.logs).enabled -}}
  {{- range .Values.logs.namespaces | default (list "") | uniq -}}
    {{- $logs := dict "apiGroups" (list "") "resources" (list "pods/log") "verbs" (list "get") -}}
    {{- /* A lease names the replica of a controller that leads. */ -}}
    {{- $leases := dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "verbs" (list "list") -}}
    {{- $_ := set $rules . (list $logs $leases) -}}
  {{- end -}}
{{- end -}}
{{- if (.Values.metrics).enabled -}}
  {{- range .Values.metrics.pods | default list | uniq -}}
    {{- $rule := dict "apiGroups" (list "") "resources" (list "pods/proxy") "verbs" (list "get") -}}
    {{- $_ := set $rules . (append (get $rules . | default list) $rule) -}}
  {{- end -}}
  {{- range $namespace, $names := .Values.metrics.services -}}
    {{- /* Without names, a rule would grant every Service. */ -}}
    {{- if and $namespace $names -}}
      {{- $rule := dict "apiGroups" (list "") "resources" (list "services/proxy") "resourceNames" $names "verbs" (list "get") -}}
      {{- $_ := set $rules $namespace (append (get $rules $namespace | default list) $rule) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $name := printf "%s-evidence" (include "cozy-doctor.globalName" .) -}}
{{- range $namespace, $granted := $rules }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $metadata := dict "name" $name "labels" (include "cozy-doctor.labels" $ | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- toYaml $granted | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "cozy-doctor.name" $ }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
