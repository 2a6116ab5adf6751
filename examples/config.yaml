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
