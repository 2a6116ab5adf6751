import { describe, expect, it } from 'vitest';
import { cdiUnhealthy } from '../../../src/checks/vms/cdi-unhealthy.js';
import { kubevirtUnhealthy } from '../../../src/checks/vms/kubevirt-unhealthy.js';
import { CDI, KubeVirt } from '../../../src/resources/kinds/kubevirt.js';
import { condition, conditions, object } from '../../support/builders/object.js';
import { findingOf, findingsOf } from '../../support/diagnose.js';

/** Available, Progressing and Degraded, which both operators write together. */
const states = (statuses, since, reason) =>
  ['Available', 'Progressing', 'Degraded'].map((type, at) => condition(type, statuses.split(' ')[at], since, reason));

describe('kubevirt-unhealthy', () => {
  const kubevirt = (...list) =>
    object(KubeVirt, 'cozy-kubevirt/kubevirt', conditions(...list), {
      metadata: { generation: 3 },
      status: { observedGeneration: 2 },
    });
  const failed = (since) =>
    kubevirt(...states('False False True', since, 'DeploymentFailed'), {
      type: 'Synchronized',
      status: 'False',
      message: 'unable to patch a CRD',
    });

  it.each([
    ['all components ready', kubevirt(...states('True False False', '9d', 'AllComponentsReady'))],
    ['an update, which reads Degraded', kubevirt(...states('True True True', '40m', 'UpdateInProgress'))],
  ])('is quiet with %s', (_, subject) => {
    expect(findingsOf(kubevirtUnhealthy, [subject])).toEqual([]);
  });

  it.each([
    ['warning', 'unable to patch a CRD', failed('1h')],
    ['info', 'unable to patch a CRD', failed('1m')],
    ['warning', 'is still updating after 2h', kubevirt(...states('True True True', '2h', 'UpdateInProgress'))],
    ['warning', 'not ready', kubevirt(...states('False True False', '2h', 'DeploymentInProgress'))],
  ])('is %s and says "%s"', (severity, fact, subject) => {
    expect(findingOf(kubevirtUnhealthy, [subject])).toMatchObject({ severity, summary: expect.stringContaining(fact) });
  });
});

describe('cdi-unhealthy', () => {
  const cdi = (phase, statuses, since) =>
    object(CDI, 'cdi', { status: { phase } }, conditions(...states(statuses, since, undefined)));

  it.each([
    ['deployed', cdi('Deployed', 'True False False', '9d')],
    ['updating', cdi('Upgrading', 'True True True', '10m')],
  ])('is quiet when %s', (_, subject) => {
    expect(findingsOf(cdiUnhealthy, [subject])).toEqual([]);
  });

  it.each([
    ['has a component that is not ready', cdi('Deployed', 'True False True', '1h')],
    ['cannot deploy', cdi('Error', 'False False True', '1h')],
    ['is still updating', cdi('Upgrading', 'True True True', '1h')],
  ])('warns that it %s', (fact, subject) => {
    expect(findingOf(cdiUnhealthy, [subject])).toMatchObject({
      severity: 'warning',
      summary: expect.stringContaining(fact),
    });
  });
});
