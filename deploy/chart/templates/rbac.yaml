{{- $name := include "cozy-doctor.name" . -}}
{{- $globalName := include "cozy-doctor.globalName" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cozy-doctor.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $globalName }}
  labels:
    {{- include "cozy-doctor.labels" . | nindent 4 }}
{{ .Files.Get "files/cluster-role-rules.yaml" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $globalName }}
  labels:
    {{- include "cozy-doctor.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $globalName }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .Release.Namespace | quote }}
---
# The doctor creates this ConfigMap itself, so no upgrade or rollback can reset the state in it.
# A name restricts `create` only in a server-side apply, which is why `patch` is here.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "cozy-doctor.metadata" . | nindent 2 }}
rules:
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [{{ include "cozy-doctor.reportName" . }}]
    verbs: [get, create, patch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "cozy-doctor.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .Release.Namespace | quote }}
