import { describe, expect, it } from 'vitest';
import { opensearchSecurityconfigHost } from '../../../src/checks/applications/opensearch-securityconfig-host.js';
import { Package } from '../../../src/resources/kinds/cozystack.js';
import { Pod } from '../../../src/resources/kinds/workloads.js';
import { condition, conditions, created } from '../../support/builders/object.js';
import { nodePod, opensearch, securityJob } from '../../support/builders/opensearch.js';
import { cozyPackage, platformPackage, ready, waitingFor } from '../../support/builders/platform.js';
import { deployment } from '../../support/builders/workloads.js';
import { brief, commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

const stale = [platformPackage(), opensearch(), securityJob('cluster.local')];
const operator = (domain?) =>
  deployment('cozy-opensearch-operator/opensearch-operator-controller-manager', {
    env: domain ? [{ name: 'DNS_BASE', value: domain }] : [],
  });
const DELETE = 'kubectl -n tenant-a delete job logs-securityconfig-update --wait=false';

describe('opensearch-securityconfig-host', () => {
  it.each([
    ['the default domain', [platformPackage(), securityJob('cozy.local')]],
    [
      'a cluster.local cluster',
      [platformPackage({ networking: { clusterDomain: 'cluster.local' } }), securityJob('cluster.local')],
    ],
    ['a Complete Job', [platformPackage(), securityJob('cluster.local', conditions(condition('Complete', 'True')))]],
    ['an unknown domain', [securityJob('cluster.local')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(opensearchSecurityconfigHost, [opensearch(), ...objects])).toEqual([]);
  });

  it('reports the Job at once, as critical until the cluster is initialized', () => {
    const verdict = (...more) => brief(findingOf(opensearchSecurityconfigHost, [...stale, ...more]));
    expect(verdict(securityJob('cluster.local', created('1s')))).toBe(
      'critical opensearch-securityconfig-host logs-securityconfig-update',
    );
    expect(verdict(opensearch({ status: { initialized: true } }))).toMatch(/^warning/);
  });

  it('only deletes the Job when the operator has the right domain', () => {
    expect(commandsOf(findingOf(opensearchSecurityconfigHost, [...stale, operator('cozy.local')]))[0]).toBe(DELETE);
  });

  it.each(['cluster.local', undefined])('first corrects an operator whose DNS_BASE is %s', (domain) => {
    const commands = commandsOf(
      findingOf(opensearchSecurityconfigHost, [
        ...stale,
        operator(domain),
        cozyPackage('cozystack.opensearch-operator'),
      ]),
    );
    expect(commands[0]).toContain('{"opensearch-operator":{"manager":{"dnsBase":"cozy.local"}}}');
    expect(commands).toContain(DELETE);
  });

  it('is not checked when the domain could not be read', () => {
    const { notChecked } = reportOf(stale, { checks: [opensearchSecurityconfigHost], unreadable: [Package] });
    expect(notChecked).toHaveLength(1);
  });

  it('causes node pods that run and cannot log in, and no others', () => {
    const links = (node) =>
      linksOf([opensearchSecurityconfigHost, flagging('pods-failing', Pod, node)], [...stale, node]);
    expect(links(nodePod(ready('False', '1h')))).toEqual(['opensearch-securityconfig-host > pods-failing']);
    expect(links(nodePod(waitingFor('ImagePullBackOff')))).toEqual([]);
  });
});
