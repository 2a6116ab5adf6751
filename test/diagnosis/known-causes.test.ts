import { describe, expect, it } from 'vitest';
import { defineCheck } from '../../src/checks/check.js';
import { volumePending } from '../../src/checks/storage/volume-pending.js';
import { restart } from '../../src/remedies/changes.js';
import { KNOWN_CAUSES } from '../../src/remedies/known-causes/index.js';
import { step } from '../../src/remedies/step.js';
import { Deployment } from '../../src/resources/kinds/workloads.js';
import { need } from '../../src/snapshot/needs.js';
import { cozystack, deployment } from '../support/builders/workloads.js';
import { reportOf } from '../support/diagnose.js';

const LOOK = step('Look at it.');

/** Reports each Deployment with the given lines as its evidence. */
function reportWith(lines, { paths = ['tenant-a/web'], version = '', verdict = {} } = {}) {
  const check = defineCheck({
    ...volumePending,
    examines: [need(Deployment)],
    consults: [],
    subjects: ({ snapshot }) =>
      snapshot.all(Deployment).filter(({ metadata }) => metadata.name !== 'cozystack-operator'),
    examine: () => ({ severity: 'warning', summary: 'It fails.', evidence: lines, remedy: [LOOK], ...verdict }),
  });
  return reportOf([...paths.map((path) => deployment(path)), ...(version ? [cozystack(version)] : [])], {
    checks: [check],
  });
}

const causeIn = ({ findings }) => KNOWN_CAUSES.find(({ meaning }) => findings[0].evidence.at(-1).includes(meaning))?.id;
const stepsIn = ({ incidents }) => incidents[0].remediation.map(({ description }) => description);

/** For each cause, a line that is close to its signature and must not match it, and where its example is seen. */
const NEAR_MISSES: Record<string, [line: string, path?: string]> = {
  'velero-crds-not-upgraded': [
    'Backup.velero.io "a" is invalid: spec.ttl: Unsupported value: "x"',
    'cozy-velero/velero',
  ],
  'keycloak-teardown-wrong-namespace': [
    '"keycloak-configure" is forbidden: cannot get in the namespace "cozy-keycloak"',
    'cozy-keycloak/keycloak-configure-flux-teardown',
  ],
  'barman-checksum-refused': ['x-amz-content-sha256: UNSIGNED-PAYLOAD'],
  'postgres-backup-crd-mismatch': ['instance manager was restarted'],
  'kube-ovn-webhook-keeps-certificate': ['Post "https://kube-ovn-webhook.cozy-kubeovn.svc": EOF'],
  'cert-manager-webhook-on-kubelet-port': [
    'certificate is valid for cert-manager-webhook.cozy-cert-manager.svc, not other',
  ],
  'cainjector-memory-limit': ['Container cainjector exited with 1', 'cozy-cert-manager/cert-manager-cainjector'],
  'kafka-entity-operator-memory': ['Container topic-operator exited with 1', 'tenant-a/kafka-bus-entity-operator'],
  'kamaji-provider-memory': ['Insufficient memory', 'cozy-cluster-api/capi-kamaji-controller-manager'],
  'vmi-checksum-out-of-range': ['must be of type integer with format int32 in spec.replicas'],
  'kube-rbac-proxy-image-gone': [
    'Failed to pull image "quay.io/brancz/kube-rbac-proxy"',
    'cozy-opensearch-operator/manager',
  ],
  'postgres-parameter-must-be-text': ["at '/size': got number, want string"],
  'vpn-secret-stray-field': ['.spec.bar: field not declared in schema', 'tenant-a/vpn-office'],
  'mariadb-single-replica-refused': ["Multiple replicas must be specified when 'spec.galera' is configured"],
  'monitoring-addon-needs-cert-manager': [
    "dependency 'tenant-a/kubernetes-lab-cert-manager-crds' is not ready",
    'tenant-a/kubernetes-lab-cozy-victoria-metrics-operator',
  ],
  'ovn-central-not-in-node-ips': ['NODE_IPS 192.0.2.11', 'cozy-kubeovn/ovn-central'],
  'ovn-database-inconsistent': ['ovsdb error: not leader', 'cozy-kubeovn/ovn-central'],
  'ovn-gateway-unreachable': ['network ready after 1 ping to gateway 100.64.0.1', 'cozy-kubeovn/kube-ovn-cni'],
  'linstor-database-corrupt': ['Core objects load from database is in progress', 'cozy-linstor/linstor-controller'],
  'linstor-keeps-old-certificate': ['Received fatal alert: handshake_failure', 'cozy-linstor/linstor-controller'],
  'gpu-host-driver': ["device bound to 'vfio-pci'", 'cozy-gpu-operator/validator'],
  'cdi-cannot-open-block-device': ['cannot open /dev/cdi-block-volume: No such device'],
  'etcd-out-of-space': ['mvcc: required revision has been compacted'],
  'etcd-slow-or-leaderless': ['etcdserver: request is too large'],
  'drbd-split-brain': ['handlers { split-brain "/bin/true"; }'],
  'storage-module-missing': ['modprobe: FATAL: Module nvme_tcp not found'],
  'csi-driver-not-registered': ['driver name linstor.csi.linbit.com registered'],
  'drbd-primary-elsewhere': ['set source device readwrite'],
  'filesystem-damaged': ['fsck: clean, 11/65536 files'],
  'disk-full': ['failed to pull and unpack image "a": no space left on device'],
  'disk-fails': ['input/output statistics written'],
  'filesystem-read-only': ['cannot execute INSERT in a read-only transaction'],
  'mariadb-first-boot-killed': ["Access denied for user 'root'@'localhost'", 'tenant-a/mariadb-shop'],
  'postgres-wal-gone': ['restored log file "000000010000000A0000002F" from archive'],
  'postgres-data-damaged': ['checkpoint record is at 0/3000060'],
  'data-from-other-version': ['Loading RDB produced by version 7.2.4'],
  'redis-file-damaged': ['DB loaded from append only file'],
  'kafka-foreign-volume': ['Cluster ID = abc'],
  'clickhouse-broken-parts': ['Loaded 120 parts, 0 broken parts'],
  'database-login-refused': ['connection authenticated: identity="app"'],
  'database-connections-used-up': ['429 Too many requests'],
  'database-does-not-exist': ['relation "users" does not exist'],
  'database-read-only': ['database system is ready to accept read-only connections'],
  's3-credentials-refused': ['catching AccessDeniedException'],
  's3-bucket-missing': ['api error NoSuchKey: The specified key does not exist'],
  'seaweedfs-no-free-volumes': ['7 free volumes left'],
  'inotify-used-up': ['starting fsnotify watcher'],
  'file-descriptors-used-up': ['Increased maximum number of open files to 10032'],
  'map-count-too-low': ['vm.max_map_count = 262144'],
  'cpu-lacks-instructions': ['CPU supports x86-64-v3'],
  'wrong-architecture': ['exec: date format error'],
  'heap-too-small': ['-XX:+ExitOnOutOfMemoryError'],
  'clock-is-off': ['current time 2026-05-01T00:00:00Z is after 2026-03-01T00:00:00Z'],
  'configuration-does-not-parse': [
    'Helm install failed: execution error at (app/templates/vm.yaml:14:5): size is required',
  ],
  'unknown-flag': ['Flag --port has been deprecated'],
  'variable-not-set': ['environment variable LOG_LEVEL is not set, using the default'],
  'command-not-in-image': ['Liveness probe errored: exec: "curl": executable file not found in $PATH'],
  'port-in-use': ['address already allocated to another pod'],
  'file-permission-denied': ['ERROR: permission denied for table users'],
  'rbac-refusal': ['pods "a" is forbidden: exceeded quota: tenant-quota'],
  'token-refused': ['the server has received too many requests and has asked us to try again later'],
  'crd-older-than-controller': ['Widget.example.com "a" is invalid: spec.mode: Unsupported value: "x"'],
  'crd-missing': ['Helm install failed for release a/b: no matches for kind "Widget"'],
  'acme-rate-limit': ['urn:ietf:params:acme:error:unauthorized'],
  'certificate-expired': ['failed calling webhook "a": x509: certificate has expired or is not yet valid'],
  'certificate-not-trusted': ['Failed to pull image "a": x509: certificate signed by unknown authority'],
  'certificate-for-other-name': ['certificate is valid for 90 days'],
  'proxy-unreachable': ['proxy listening on tcp :3128'],
  'cluster-domain-assumed': ['lookup db.tenant-a.svc.cozy.local on 10.96.0.10:53: no such host'],
  'name-does-not-exist': ['failed to resolve reference "a": lookup registry.invalid: no such host'],
  'dns-does-not-answer': ['lookup db on 10.96.0.10:53: no such host'],
  'leader-lease-lost': ['attempting to acquire leader lease'],
  'peer-refuses': ['Readiness probe failed: dial tcp 10.244.0.9:8080: connect: connection refused'],
  'peer-unreachable': ['read tcp 10.244.0.9:4711: i/o timeout'],
};

describe('the table of known causes', () => {
  it('has a near miss for each cause, under a distinct id', () => {
    expect(KNOWN_CAUSES.map(({ id }) => id)).toEqual(Object.keys(NEAR_MISSES));
  });

  it.each(KNOWN_CAUSES)('tells $id from its near miss, and has a step for it', ({ id, example }) => {
    const [miss, path = 'tenant-a/web'] = NEAR_MISSES[id];
    const report = reportWith([example], { paths: [path] });
    expect(causeIn(report)).toBe(id);
    expect(stepsIn(report).indexOf(LOOK.description)).toBeGreaterThan(0);
    expect(stepsIn(report).join()).not.toContain('undefined');
    expect(causeIn(reportWith([miss], { paths: [path] }))).not.toBe(id);
  });

  it.each(KNOWN_CAUSES.filter(({ id }) => NEAR_MISSES[id]?.[1]))(
    "does not take $id from another object's log",
    ({ id, example }) => {
      expect(causeIn(reportWith([example]))).not.toBe(id);
    },
  );
});

describe('a known cause', () => {
  const CHECKSUM = 'x-amz-content-sha256 must be UNSIGNED-PAYLOAD';
  const FULL = 'write /data/a: no space left on device';

  it.each([
    ['1.4.6', '1.5.4'],
    ['1.5.3', '1.5.4'],
    ['1.5.4', undefined],
    ['1.6.0', '1.6.2'],
    ['1.6.2', undefined],
    ['1.7.0', undefined],
  ])('that 1.5.4 and 1.6.2 fix leads from %s to %s', (version, fix) => {
    const report = reportWith([CHECKSUM], { version });
    expect(/upgrade to Cozystack ([\d.]+),/.exec(stepsIn(report).join())?.[1]).toBe(fix);
    expect(causeIn(report)).toBe(fix && 'barman-checksum-refused');
  });

  it('that is fixed gives way to the general one', () => {
    const options = { paths: ['cozy-velero/velero'], version: '1.6.2' };
    expect(causeIn(reportWith([KNOWN_CAUSES[0].example], options))).toBe('crd-older-than-controller');
  });

  it("does not put work by hand before a check's own cure", () => {
    const cure = step('Restart it.', restart(Deployment.ref('tenant-a', 'web')));
    const report = reportWith([FULL], { verdict: { remedy: [cure] } });
    expect([causeIn(report), stepsIn(report)]).toEqual(['disk-full', ['Restart it.']]);
  });

  it('goes before a mere retry', () => {
    const retry = step('Retry it.', restart(Deployment.ref('tenant-a', 'web')), { standsAlone: true });
    expect(stepsIn(reportWith([FULL], { verdict: { remedy: [retry] } })).indexOf('Retry it.')).toBeGreaterThan(0);
  });

  it('of the network is not given for the far end of a call', () => {
    const refused = ['dial tcp 10.96.14.2:443: connect: connection refused'];
    const resource = { apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', name: 'v1.example.org' };
    expect(causeIn(reportWith(refused, { verdict: { resource } }))).toBeUndefined();
  });

  it('reaches the remedy of a group', () => {
    const group = { key: 'all', describe: () => ({ title: 'Both fail.', remedy: [LOOK] }) };
    const report = reportWith([FULL], { paths: ['tenant-a/a', 'tenant-a/b'], verdict: { group } });
    expect(stepsIn(report).join()).toContain('raise the size');
  });
});
