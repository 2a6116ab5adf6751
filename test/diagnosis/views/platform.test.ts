import { describe, expect, it } from 'vitest';
import { releaseValuesMissing } from '../../../src/checks/platform/release-values-missing.js';
import { platformView } from '../../../src/diagnosis/views/platform.js';
import { ApplicationDefinition, Package } from '../../../src/resources/kinds/cozystack.js';
import { Deployment } from '../../../src/resources/kinds/workloads.js';
import {
  apiDeployment,
  apiPod,
  component,
  cozyPackage,
  definition,
  generator,
  hashOf,
  packageSource,
  ready,
  repository,
} from '../../support/builders/platform.js';
import { release } from '../../support/builders/releases.js';
import { cozystack, deployment } from '../../support/builders/workloads.js';
import { brief, reportOf } from '../../support/diagnose.js';

const redis = definition('redis');
const hash = hashOf([redis]);
const cluster = [
  cozystack('1.6.2'),
  component('cozystack-controller', 'v1.6.1'),
  deployment('cozy-fluxcd/flux', { name: 'helm-controller', args: ['--concurrent=5'] }),
  repository('cozystack-packages'),
  generator('redis', ready('Unknown', '1h')),
  packageSource('redis'),
  cozyPackage('redis'),
  redis,
  apiDeployment(hash),
  apiPod('api-1', hash),
  release('tenant-a/vpn', { spec: { suspend: true } }),
];
// Without any check, the page has only what the view declares.
const sectionsOf = (objects, options = {}) =>
  reportOf(objects, { view: platformView, checks: [releaseValuesMissing], ...options }).sections;
const fieldsOf = (objects, options?) => Object.fromEntries(sectionsOf(objects, options)[0].fields);

describe('the platform view', () => {
  it('sums up each layer', () => {
    expect(fieldsOf(cluster)).toEqual({
      Version: '1.6.2; cozystack-controller 1.6.1',
      Sources: '1 of 1 Ready',
      Generators: '0 of 1 Ready; not Ready: redis',
      Artifacts: 'none',
      PackageSources: '1 of 1 Ready',
      Packages: '1 of 1 Ready',
      Definitions: '1',
      'Config hash': `${hash.slice(0, 12)} matches the definitions; on 1 of 1 pod`,
    });
    expect(sectionsOf(cluster)[1].rows).toEqual([['flux', 'up', '1', '0 of 5']]);
  });

  it('gives the hash that a wrong stamp should be', () => {
    expect(fieldsOf([...cluster, apiDeployment('beef')])['Config hash']).toBe(
      `beef should be ${hash.slice(0, 12)}; on 0 of 1 pod`,
    );
  });

  it('says what was not read', () => {
    expect(fieldsOf(cluster, { unreadable: [Package, ApplicationDefinition] })).toMatchObject({
      Packages: 'not read',
      Definitions: 'not read',
      'Config hash': expect.stringContaining('was not compared'),
    });
    expect(fieldsOf(cluster, { unreadable: [Deployment] })).toMatchObject({
      Version: 'not read',
      'Config hash': 'not read',
      Shards: 'not read',
    });
  });

  it("does not count a shard's load from one namespace", () => {
    expect(sectionsOf(cluster, { namespace: 'tenant-a' })[1].rows).toEqual([['flux', 'up', 'not read', 'not read']]);
  });

  it('leaves out the findings of other areas', () => {
    expect(reportOf(cluster, { view: platformView }).findings.map(brief)).toEqual([
      'warning artifact-generator-stuck redis',
    ]);
  });
});
