import { describe, expect, it } from 'vitest';
import { namespaceStuck } from '../../../src/checks/cluster/namespace-stuck.js';
import { APIService } from '../../../src/resources/kinds/cluster.js';
import { Namespace } from '../../../src/resources/kinds/core.js';
import { deleting } from '../../support/builders/cluster.js';
import { condition, conditions, object } from '../../support/builders/object.js';
import { commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const terminating = (since, messages = {}) =>
  object(
    Namespace,
    'tenant-a',
    deleting(since),
    conditions(
      ...Object.entries(messages).map(([type, message]) => condition(type, 'True', since, type, String(message))),
    ),
  );

describe('namespace-stuck', () => {
  it('is quiet about a young deletion', () => {
    expect(findingsOf(namespaceStuck, [terminating('14m')])).toEqual([]);
  });

  it('shows a young deletion that meets an error as early', () => {
    const young = terminating('2m', { NamespaceDeletionDiscoveryFailure: 'stale: metrics.k8s.io/v1beta1: stale' });
    expect(findingOf(namespaceStuck, [young])).toMatchObject({ early: true });
  });

  it('names types and finalizers that it cannot read, and never finalizes', () => {
    const finding = findingOf(namespaceStuck, [
      terminating('1h', {
        NamespaceContentRemaining: 'Some resources are remaining: secrets. has 1 resource instances',
        NamespaceFinalizersRemaining:
          'Some content in the namespace has finalizers remaining: finalizer.kamaji.clastix.io/datastore-secret in 1 resource instances',
      }),
    ]);
    expect(finding.summary).toBe('Namespace tenant-a has been Terminating for 1h: it still holds secrets.');
    expect(commandsOf(finding)).toEqual([
      'kubectl -n tenant-a get secrets -o custom-columns=NAME:.metadata.name,FINALIZERS:.metadata.finalizers',
      'kubectl -n cozy-kamaji get pods',
    ]);
    expect(finding.remediation[1]?.description).toContain("once the Secret's TenantControlPlane is gone");
  });

  it('links only to the API that its condition names', () => {
    const api = (name) =>
      object(
        APIService,
        name,
        { spec: { service: { namespace: 'x', name } } },
        conditions(condition('Available', 'False')),
      );
    const stuck = terminating('1h', {
      NamespaceDeletionDiscoveryFailure:
        'unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: stale GroupVersion discovery',
    });
    const { findings } = reportOf([stuck, api('v1beta1.metrics.k8s.io'), api('v1.other.io')]);
    expect(findings.flatMap(({ causedBy }) => causedBy)).toEqual([expect.stringContaining('v1beta1.metrics.k8s.io')]);
  });
});
