import { describe, expect, it } from 'vitest';
import { workloadStopped } from '../../../src/checks/pods/workload-stopped.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { ago, object, ownedBy, renderedBy } from '../../support/builders/object.js';
import { release } from '../../support/builders/releases.js';
import { deployment } from '../../support/builders/workloads.js';
import { brief, commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';

const owner = release('tenant-a/app');
const byHand = (since = '3d') => ({
  metadata: { managedFields: [{ manager: 'kubectl', subresource: 'scale', time: ago(since) }] },
});
const stopped = (path, ...patches) =>
  deployment(path, {}, { spec: { replicas: 0, template: { metadata: { labels: { app: 'a' } } } } }, ...patches);

describe('workload-stopped', () => {
  it.each([
    ['what its chart renders at zero', [owner, stopped('tenant-a/web', renderedBy(owner))]],
    ['what no release installed', [stopped('tenant-a/web', byHand())]],
    ["an operator's workload", [stopped('cozy-a/web', byHand(), ownedBy(owner))]],
    [
      'one that its Service tells of',
      [
        stopped('cozy-a/web', byHand()),
        object(Service, 'cozy-a/web', { spec: { selector: { app: 'a' }, ports: [{ port: 80 }] } }),
      ],
    ],
  ])('is quiet for %s', (_, objects) => expect(findingsOf(workloadStopped, objects)).toEqual([]));

  it.each([
    ['warning', stopped('cozy-a/web', byHand())],
    ['warning', stopped('tenant-a/web', byHand(), renderedBy(owner))],
    ['info', stopped('cozy-a/web', byHand('5m'))],
    ['info', stopped('cozy-a/web')],
  ])('is a %s, and starts it again', (severity, workload) => {
    const finding = findingOf(workloadStopped, [owner, workload]);
    expect(brief(finding)).toBe(`${severity} workload-stopped web`);
    expect(commandsOf(finding)[0]).toContain('scale deployment/web --replicas=1');
  });
});
