# Installs the scheduled report as Cozystack installs its own parts. Replace registry.example in both places.
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: cozy-doctor
  namespace: cozy-system
spec:
  interval: 1h
  url: oci://registry.example/charts/cozy-doctor
  ref:
    tag: 0.2.0
  layerSelector:
    mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip
    operation: extract
---
apiVersion: cozystack.io/v1alpha1
kind: PackageSource
metadata:
  name: cozy-doctor.report
  annotations:
    # The chart needs none of the platform's values, and its schema refuses them.
    operator.cozystack.io/skip-cozystack-values: 'true'
spec:
  sourceRef:
    kind: OCIRepository
    name: cozy-doctor
    namespace: cozy-system
    path: /
  variants:
    - name: default
      dependsOn:
        - cozystack.networking
        - cozystack.victoria-metrics-operator
      components:
        - name: cozy-doctor
          path: cozy-doctor
          install:
            # Cozystack creates it with cozystack.io/system=true, which its pod webhooks leave alone.
            namespace: cozy-doctor
            releaseName: cozy-doctor
---
apiVersion: cozystack.io/v1alpha1
kind: Package
metadata:
  name: cozy-doctor.report
spec:
  variant: default
  components:
    cozy-doctor:
      values:
        image:
          repository: registry.example/cozy-doctor
        clusterName: cozystack
        # What your kubeconfig calls this cluster.
        context: ''
        destinations:
          # The root tenant's monitoring. Replicas do not share alerts, so each is named.
          alertmanager:
            - http://vmalertmanager-alertmanager-0.vmalertmanager-alertmanager.tenant-root.svc:9093
            - http://vmalertmanager-alertmanager-1.vmalertmanager-alertmanager.tenant-root.svc:9093
            - http://vmalertmanager-alertmanager-2.vmalertmanager-alertmanager.tenant-root.svc:9093
        monitoring:
          rules:
            enabled: true
            pushgateway: false
