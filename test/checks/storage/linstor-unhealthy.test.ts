import { describe, expect, it } from 'vitest';
import { linstorUnhealthy } from '../../../src/checks/storage/linstor-unhealthy.js';
import { LinstorNodeConnection, LinstorSatelliteConfiguration } from '../../../src/resources/kinds/linstor.js';
import { condition, conditions, object } from '../../support/builders/object.js';
import { linstorCluster, offline, satellite } from '../../support/builders/services.js';
import { findingOf, findingsOf, said } from '../../support/diagnose.js';

const failing = (type) =>
  conditions(condition('Available', 'True'), condition(type, 'False', '1h', 'Error', 'bad patch'));

describe('linstor-unhealthy', () => {
  it.each([
    ['a cluster in order', linstorCluster()],
    ['an offline satellite', satellite('n1', offline('1h'))],
    ["a satellite's pools, which have their own check", satellite('n1', failing('Configured'))],
    ['a configuration without a status', object(LinstorSatelliteConfiguration, 'cozystack')],
  ])('is quiet about %s', (_, subject) => {
    expect(findingsOf(linstorUnhealthy, [subject])).toEqual([]);
  });

  it.each([
    linstorCluster(failing('Applied')),
    linstorCluster(failing('Configured')),
    satellite('n1', failing('Applied')),
    object(LinstorNodeConnection, 'storage-network', failing('Configured')),
  ])('quotes the error of a $kind', (subject) => {
    expect(said(findingOf(linstorUnhealthy, [subject]))).toContain('bad patch');
  });
});
