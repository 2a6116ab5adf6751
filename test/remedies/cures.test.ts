import { describe, expect, it } from 'vitest';
import { RedisFailover } from '../../src/resources/kinds/applications.js';
import { StorageClass } from '../../src/resources/kinds/storage.js';
import { StatefulSet } from '../../src/resources/kinds/workloads.js';
import { claimIn, crashing, deployed, mounting, readyNode } from '../support/builders/cluster.js';
import {
  annotations,
  condition,
  conditions,
  labels,
  object,
  ownedBy,
  patched,
  renderedBy,
} from '../support/builders/object.js';
import { applicationRelease, failing, release, timingOutOn } from '../support/builders/releases.js';
import { down, vmInstance } from '../support/builders/vms.js';
import { cozystack, deployment, pod } from '../support/builders/workloads.js';
import { commandsOf, reportOf } from '../support/diagnose.js';

const incidentOf = (objects, options = {}) => reportOf(objects, options).incidents[0];
const wordsOf = ({ remediation }) => remediation.map(({ description }) => description).join('\n');

/** The incident of a Deployment whose one pod crashes with that line. */
function crashWith(line, path, { others = [], ofPod = {}, ofOwner = {} } = {}) {
  const [owner, ...rest] = deployed(path, [patched(crashing('1h'), ofPod)]);
  const logs = { [`${path}-abc-0/main.previous`]: line };
  return incidentOf([patched(owner, ofOwner), ...rest, ...others], { logs });
}

describe('a known cause ends in a command', () => {
  it('that grows the one claim of a pod, and then its application', () => {
    const app = applicationRelease('tenant-a/mariadb-x', 'MariaDB', 'x');
    const storage = { storage: '10Gi' };
    const claim = claimIn('Bound', 'tenant-a/data', renderedBy(app), {
      spec: { resources: { requests: storage } },
      status: { capacity: storage },
    });
    const incident = crashWith('write /data/a: no space left on device', 'tenant-a/db', {
      others: [app, claim],
      ofPod: mounting('data'),
    });
    expect(commandsOf(incident).filter((one) => one.includes(' patch '))).toEqual([
      expect.stringMatching(/persistentvolumeclaim data .*"15Gi"/),
      expect.stringMatching(/mariadbs\.apps\.cozystack\.io x .*"size":"15Gi"/),
    ]);
    expect(incident.remediation[0].onlyIf).toContain('is on that claim');
  });

  it('that restarts a workload whose token is refused', () => {
    const incident = crashWith('the server has asked for the client to provide credentials', 'cozy-a/agent');
    expect(commandsOf(incident)[0]).toBe('kubectl -n cozy-a rollout restart deployment/agent');
  });

  it.each([
    ['"MASTER_NODES":"192.0.2.1,192.0.2.2"', ['192.0.2.1', '192.0.2.2']],
    ['kubectl edit', ['192.0.2.1', undefined]],
  ])('that lists every master, or none: %s', (expected, addresses) => {
    const others = addresses.map((address, index) =>
      readyNode(`n${index}`, labels({ 'node-role.kubernetes.io/control-plane': '' }), {
        status: { addresses: [{ type: 'InternalIP', address }] },
      }),
    );
    const incident = crashWith('ERROR! host ip 192.0.2.2 not in env NODE_IPS 192.0.2.1', 'cozy-kubeovn/ovn-central', {
      others,
    });
    expect(commandsOf(incident).join()).toContain(expected);
  });

  it("that sets an application's value", () => {
    const error = "Multiple replicas must be specified when 'spec.replication' is configured";
    const incident = incidentOf([
      cozystack('1.5.0'),
      applicationRelease('tenant-a/mariadb-x', 'MariaDB', 'x', failing(error, 5)),
    ]);
    expect(commandsOf(incident)[0]).toContain(
      'mariadbs.apps.cozystack.io x --type=merge -p \'{"spec":{"replicas":2}}\'',
    );
  });

  it.each(['Input/output error', 'open /dev/kvm: permission denied'])('and never treats a VM as pods: %s', (error) => {
    const vm = down('Starting', '1h', condition('Failure', 'True', '1h', 'FailedCreate', error));
    const incident = incidentOf(vmInstance('tenant-a/web', { vm, vmi: false }).all);
    expect(incident.title).toContain('should run');
    expect(wordsOf(incident)).not.toMatch(/the pods of|runAsUser/);
  });
});

describe('a release', () => {
  const remote = {
    spec: { targetNamespace: 'cozy-cilium', kubeConfig: { secretRef: { name: 'k-admin-kubeconfig' } } },
  };

  it("into a tenant's cluster has the commands that lead there", () => {
    const incident = incidentOf([release('tenant-a/k-cilium', remote, timingOutOn([deployment('cozy-cilium/a')], 5))]);
    expect(commandsOf(incident)[1]).toBe(
      'kubectl --kubeconfig tenant-a-k.kubeconfig -n cozy-cilium get pods,jobs,events -o wide',
    );
  });

  it('whose hook has failed is not said to time out', () => {
    const error = 'pre-upgrade hooks failed: job crds failed: BackoffLimitExceeded';
    expect(incidentOf([release('tenant-a/x', failing(error, 5))]).title).toContain('fails on its hook Job crds');
  });

  it('that a conversion webhook fails points at its pods', () => {
    const error = 'conversion webhook for a.io/v1, Kind=A failed: Post "https://hook.cozy-a.svc:443/convert": EOF';
    expect(commandsOf(incidentOf([release('tenant-a/x', failing(error, 5))]))[0]).toBe(
      'kubectl -n cozy-a get pods -o wide',
    );
  });
});

it.each([
  [true, {}],
  [false, annotations({ 'storageclass.kubernetes.io/is-default-class': 'true' })],
])('a claim without a class is given a default (%s)', (isOffered, patch) => {
  const claim = claimIn('Pending', 'tenant-a/data', { spec: { storageClassName: undefined } });
  const incident = incidentOf([claim, object(StorageClass, 'replicated', patch)]);
  expect(commandsOf(incident).join().includes('is-default-class=true')).toBe(isOffered);
});

it('an operator that has overlooked an object is restarted, once a person has read its log', () => {
  const redis = object(RedisFailover, 'tenant-a/q');
  const set = object(StatefulSet, 'tenant-a/rfr-q', ownedBy(redis), { status: { readyReplicas: 1 } });
  const replica = pod('tenant-a/rfr-q-0', ownedBy(set), labels({ 'redisfailovers-role': 'slave' }));
  const operator = deployed('cozy-redis-operator/op', [labels({ 'app.kubernetes.io/instance': 'redis-operator' })]);
  const { remediation } = incidentOf([redis, set, replica, ...operator]);
  expect(remediation.find(({ effect }) => effect === 'write')).toMatchObject({
    command: 'kubectl -n cozy-redis-operator rollout restart deployment/op',
    onlyIf: expect.stringContaining('log'),
  });
});

describe('pods that are evicted and replaced', () => {
  const OWN_LIMIT = 'Pod ephemeral local storage usage exceeds the total limit of containers 50Mi.';
  const evictedAt = (message, ...times) =>
    deployed(
      'tenant-a/web',
      [
        {},
        ...times.map((time) =>
          patched(conditions(condition('Ready', 'False', time)), {
            status: { phase: 'Failed', reason: 'Evicted', message, containerStatuses: undefined },
          }),
        ),
      ],
      1,
    );

  it('are told when it keeps happening', () => {
    const incident = incidentOf(evictedAt(OWN_LIMIT, '3h', '2h', '1h'));
    expect(incident).toMatchObject({ severity: 'warning', title: expect.stringContaining('keeps losing pods') });
    expect(wordsOf(incident)).toContain('ephemeral storage');
  });

  it.each([
    ['once', evictedAt(OWN_LIMIT, '1h')],
    ['long ago', evictedAt(OWN_LIMIT, '3d', '2d', '1d')],
    ["for a node's pressure", evictedAt('The node was low on resource: ephemeral-storage.', '3h', '2h', '1h')],
  ])('are quiet: %s', (_, objects) => expect(incidentOf(objects)).toBeUndefined());
});
