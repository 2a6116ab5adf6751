# yaml-language-server: $schema=../docs/config.schema.json
# Use it with: cozy doctor --config examples/config.yaml

thresholds:
  release-loop:
    attempts: 5
  disk-not-populated:
    runningFor: 2d

ignore:
  - check: release-suspended
    namespace: tenant-archive
    reason: Frozen until the audit ends.
    expires: 2027-03-01
  - check: [vm-*, disk-not-populated]
    namespace: tenant-lab-*
    name: '*-scratch'
    reason: Throwaway machines.
  - kind: Node
    name: metal-3
    symptoms: true
    cluster: prod-east
    reason: Waiting for a new mainboard.

severities:
  grafana-content-unhealthy: info

rules:
  - name: postgres-replicated
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    resting: "!metadata.namespace.startsWith('tenant-prod')"
    failed: spec.instances < 2
    message: A production database needs a replica.
    runbook: https://wiki.example.org/runbooks/postgres
