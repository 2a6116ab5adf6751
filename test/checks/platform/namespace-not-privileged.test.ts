import { describe, expect, it } from 'vitest';
import { namespaceNotPrivileged } from '../../../src/checks/platform/namespace-not-privileged.js';
import { Namespace } from '../../../src/resources/kinds/core.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { Deployment } from '../../../src/resources/kinds/workloads.js';
import { labels, object } from '../../support/builders/object.js';
import { cozyPackage, packageSource } from '../../support/builders/platform.js';
import { failing, release, timingOutOn } from '../../support/builders/releases.js';
import { deployment, warningEvent } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const variant = (name, privileged) => ({
  name,
  components: [{ name: 'agent', install: { namespace: 'cozy-disk', privileged } }],
});
const source = packageSource('disk', { spec: { variants: [variant('default', true), variant('plain', false)] } });
const namespace = (level?) => object(Namespace, 'cozy-disk', labels({ [ENFORCE]: level }));
const broken = [source, cozyPackage('disk'), namespace()];
const agent = deployment('cozy-disk/agent');
const refusal = warningEvent(agent, 'FailedCreate', 'forbidden: violates PodSecurity "baseline:latest"');

describe('namespace-not-privileged', () => {
  it.each([
    ['a labelled namespace', [cozyPackage('disk'), namespace('privileged')]],
    ['a source without a Package', [namespace()]],
    ['another variant', [cozyPackage('disk', { spec: { variant: 'plain' } }), namespace()]],
    [
      'a component that is off',
      [cozyPackage('disk', { spec: { components: { agent: { enabled: false } } } }), namespace()],
    ],
    ['a namespace that does not exist yet', [cozyPackage('disk')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(namespaceNotPrivileged, [source, ...objects])).toEqual([]);
  });

  it('states the present level and restores the label', () => {
    const finding = findingOf(namespaceNotPrivileged, [
      ...broken,
      namespace('baseline'),
      warningEvent(agent, 'FailedCreate', 'exceeded quota'),
    ]);
    expect(finding).toMatchObject({
      severity: 'warning',
      evidence: expect.arrayContaining([`${ENFORCE} is baseline.`]),
    });
    expect(commandsOf(finding)[0]).toBe(`kubectl label namespace cozy-disk --overwrite ${ENFORCE}=privileged`);
  });

  it('is critical once a pod is refused, and causes that failure', () => {
    const objects = [...broken, agent, refusal];
    expect(findingOf(namespaceNotPrivileged, objects).severity).toBe('critical');
    expect(linksOf([namespaceNotPrivileged, flagging('pods-failing', Deployment, agent)], objects)).toEqual([
      'namespace-not-privileged > pods-failing',
    ]);
  });

  it.each([
    [1, release('cozy-disk/agent', timingOutOn([agent]))],
    [0, release('cozy-disk/agent', failing('template: nil pointer'))],
    [0, release('cozy-other/agent', timingOutOn([agent]))],
  ])('causes only the timeouts in its namespace (%#)', (links, looping) => {
    expect(
      linksOf([namespaceNotPrivileged, flagging('release-loop', HelmRelease, looping)], [...broken, looping]),
    ).toHaveLength(links);
  });
});
