image:
  # Required: where the image built from this project's Dockerfile is published.
  repository: ''
  # Default: the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# Labels every message, alert and metric. The default is the label that Cozystack gives its own metrics.
clusterName: cozystack
# What the readers' kubeconfigs call this cluster. Every command in a message or report gets it as --context.
context: ''

schedule: '*/15 * * * *'
suspend: false
# A run is stopped after this long. Keep it below the pause between runs.
activeDeadlineSeconds: 600
successfulJobsHistoryLimit: 1
failedJobsHistoryLimit: 3

destinations:
  # A Secret in the release's namespace with any of the keys webhook, alertmanager and pushgateway, each a URL.
  existingSecret: ''
  # URLs that hold no secret, one for each replica. They replace the Secret's key alertmanager.
  alertmanager: []
  # json or slack. Default: slack for Slack's own host, else json.
  webhookFormat: ''
  # An alert that no run renews ends after this long. Keep it several times the pause between runs.
  alertTtl: 2h
  # The webhook is reminded of a critical incident after this long. 0s: never.
  remindAfter: 4h

# Quotes the deciding lines of logs in the report, and so in every message that is sent.
logs:
  enabled: false
  # Where it may read logs. Empty: in every namespace.
  namespaces: []

# Reads storage and network metrics from their exporters, by GET through the API server's proxy.
metrics:
  enabled: false
  # The namespaces in which it may reach pods. Each must exist.
  pods: [cozy-linstor, cozy-kubeovn]
  # By namespace, the Services that it may reach, each as SCHEME:NAME:PORT. Set a namespace to null to leave it out.
  services:
    tenant-root: ['http:vmselect-shortterm:8481']
    cozy-monitoring: ['http:vmselect-shortterm:8481']

# The configuration file: thresholds and ignore rules.
config: {}

# More flags for `cozy doctor report`, such as [--skip, release-suspended].
extraArgs: []
# More variables, such as HTTPS_PROXY or NODE_EXTRA_CA_CERTS, and the volumes that they need.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    cpu: '1'
    memory: 1Gi

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ''

monitoring:
  rules:
    # Installs a VMRule.
    enabled: false
    labels: {}
    # False without a Pushgateway: the only rule is then on the CronJob's last success, as kube-state-metrics has it.
    pushgateway: true
    # Alert when no run has succeeded for this long.
    staleAfterSeconds: 3600
    # Alert on the number of incidents too. Turn it off if the doctor sends to Alertmanager itself.
    incidents: true
  dashboard:
    # Installs a GrafanaDashboard, which needs a Pushgateway.
    enabled: false
    folder: cozy-doctor
    instanceSelector:
      dashboards: grafana
    # The namespace of the Grafana that shows it. Every tenant's Grafana carries the same label.
    namespace: tenant-root
