{{- $name := include "cozy-doctor.name" . -}}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "cozy-doctor.metadata" . | nindent 2 }}
spec:
  schedule: {{ .Values.schedule | quote }}
  suspend: {{ .Values.suspend }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 300
  successfulJobsHistoryLimit: {{ .Values.successfulJobsHistoryLimit | int }}
  failedJobsHistoryLimit: {{ .Values.failedJobsHistoryLimit | int }}
  jobTemplate:
    metadata:
      labels:
        {{- include "cozy-doctor.labels" . | nindent 8 }}
    spec:
      # A run retries its own requests, and the next run makes up for one that failed.
      backoffLimit: 0
      activeDeadlineSeconds: {{ .Values.activeDeadlineSeconds | int }}
      template:
        metadata:
          labels:
            {{- /* In a tenant's namespace, Cozystack lets only pods with this label reach the API server. */}}
            {{- $own := set (include "cozy-doctor.labels" . | fromYaml) "policy.cozystack.io/allow-to-apiserver" "true" }}
            {{- merge $own .Values.podLabels | toYaml | nindent 12 }}
          {{- with .Values.podAnnotations }}
          annotations:
            {{- toYaml . | nindent 12 }}
          {{- end }}
        spec:
          serviceAccountName: {{ $name }}
          restartPolicy: Never
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            seccompProfile:
              type: RuntimeDefault
          {{- with .Values.image.pullSecrets }}
          imagePullSecrets:
            {{- range . }}
            - name: {{ quote . }}
            {{- end }}
          {{- end }}
          {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
          {{- with get $.Values $key }}
          {{- dict $key . | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
          containers:
            - name: doctor
              image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
              imagePullPolicy: {{ .Values.image.pullPolicy }}
              args:
                - doctor
                - report
                - --configmap
                - {{ .Release.Namespace }}/{{ include "cozy-doctor.reportName" . }}
                - --cluster-name
                - {{ .Values.clusterName | quote }}
                - --schedule
                - {{ .Values.schedule | quote }}
                {{- with .Values.context }}
                - --command-context
                - {{ quote . }}
                {{- end }}
                {{- range .Values.destinations.alertmanager }}
                - --alertmanager
                - {{ quote . }}
                {{- end }}
                {{- with .Values.destinations.remindAfter }}
                - --remind-after
                - {{ quote . }}
                {{- end }}
                {{- if or .Values.destinations.existingSecret .Values.destinations.alertmanager }}
                - --alert-ttl
                - {{ .Values.destinations.alertTtl | quote }}
                {{- end }}
                {{- with .Values.destinations.webhookFormat }}
                - --webhook-format
                - {{ . }}
                {{- end }}
                {{- if (.Values.logs).enabled }}
                - --logs
                {{- end }}
                {{- if (.Values.metrics).enabled }}
                - --metrics
                {{- end }}
                {{- if .Values.config }}
                - --config
                - /etc/cozy-doctor/config.yaml
                {{- end }}
                {{- range .Values.extraArgs }}
                - {{ quote . }}
                {{- end }}
              {{- if or .Values.destinations.existingSecret .Values.extraEnv }}
              env:
                {{- with $secret := .Values.destinations.existingSecret }}
                {{- range list "webhook" "alertmanager" "pushgateway" }}
                - name: COZY_DOCTOR_{{ upper . }}_URL
                  valueFrom:
                    secretKeyRef:
                      name: {{ quote $secret }}
                      key: {{ . }}
                      optional: true
                {{- end }}
                # Every key is optional, so without this a misspelt Secret would silence the doctor unnoticed.
                - name: COZY_DOCTOR_URLS_FROM
                  value: Secret {{ $secret }}
                {{- end }}
                {{- with .Values.extraEnv }}
                {{- toYaml . | nindent 16 }}
                {{- end }}
              {{- end }}
              resources:
                {{- toYaml .Values.resources | nindent 16 }}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              terminationMessagePolicy: FallbackToLogsOnError
              {{- if or .Values.config .Values.extraVolumeMounts }}
              volumeMounts:
                {{- if .Values.config }}
                - name: config
                  mountPath: /etc/cozy-doctor
                  readOnly: true
                {{- end }}
                {{- with .Values.extraVolumeMounts }}
                {{- toYaml . | nindent 16 }}
                {{- end }}
              {{- end }}
          {{- if or .Values.config .Values.extraVolumes }}
          volumes:
            {{- if .Values.config }}
            - name: config
              configMap:
                name: {{ $name }}
            {{- end }}
            {{- with .Values.extraVolumes }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
