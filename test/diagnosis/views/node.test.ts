import { describe, expect, it } from 'vitest';
import { nodeView } from '../../../src/diagnosis/views/node.js';
import { Pod } from '../../../src/resources/kinds/workloads.js';
import { cordoned, crashing } from '../../support/builders/cluster.js';
import { silent } from '../../support/builders/services.js';
import { reportOf } from '../../support/diagnose.js';
import { machine, metricsOf, threeNodes } from '../../support/three-nodes.js';

const page = (name, objects, options = {}) => reportOf(objects, { view: nodeView(name), ...metricsOf(), ...options });

describe('the list of nodes', () => {
  it('has a row for each, the troubled first', () => {
    const [{ rows }] = page(undefined, [...threeNodes(), machine('node-4', silent('30m'))]).sections;
    expect(rows.map((row) => row.slice(0, 4))).toEqual([
      ['node-4', 'NotReady 30m', 'worker', '0'],
      ['node-1', 'Ready', 'control', '2'],
      ['node-2', 'Ready', 'control', '2'],
      ['node-3', 'Ready', 'control', '1'],
    ]);
  });

  it('does not call a node empty whose pods were not read', () => {
    const [{ rows }] = page(undefined, threeNodes(), { unreadable: [Pod] }).sections;
    expect(rows[0].slice(4, 7)).toEqual(['?', '?', '?']);
  });
});

describe('the page of a node', () => {
  const objects = threeNodes({ 'node-1': cordoned('1m'), 'rabbitmq-0': crashing('1h'), 'vmstorage-1': crashing('1h') });
  const { sections, findings } = page('NODE-1', objects);

  it('says what it carries', () => {
    expect(Object.fromEntries(sections[0].fields)).toMatchObject({
      State: 'Ready for 9d, cordoned, control plane',
      Requested: '19% of 64Gi memory, 13% of 16 CPU',
      Primaries: 'Postgres tenant-a/postgres-db',
      'DRBD replicas': '1 of 1 up to date',
    });
    expect(sections[1].rows.map((row) => row.slice(0, 3))).toEqual([
      ['tenant-a/shop-md0-a', 'is handed over', '4Gi'],
      ['tenant-a/web-1', 'migrates', '8Gi'],
    ]);
    expect(sections[2].rows[0][0]).toBe('tenant-a/rabbitmq-0');
  });

  it('has the findings on what runs there, and no others', () => {
    const failing = findings.filter(({ check }) => check === 'pods-failing');
    expect(failing.map(({ resource }) => resource.name)).toEqual(['rabbitmq']);
  });

  it('refuses an unknown name, and suggests another', () => {
    expect(() => page('node1', objects)).toThrow(
      expect.objectContaining({ nextStep: expect.stringContaining('node-1') }),
    );
  });
});
