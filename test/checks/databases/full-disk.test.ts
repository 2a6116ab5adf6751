import { describe, expect, it } from 'vitest';
import { postgresUnhealthy } from '../../../src/checks/databases/postgres-unhealthy.js';
import { ResourceQuota } from '../../../src/resources/kinds/core.js';
import { StorageClass } from '../../../src/resources/kinds/storage.js';
import { applicationLabels, condition, conditions, labels, object } from '../../support/builders/object.js';
import { claim, crashing, headsOf, inPhase, instance, postgres } from '../../support/builders/services.js';
import { commandsOf, findingOf, reportOf } from '../../support/diagnose.js';

const full = (size, application = applicationLabels('Postgres', 'db')) =>
  postgres(inPhase('Not enough disk space', '20m', 0), { spec: { storage: { size } } }, application);
const volume = (number, request, capacity = request, ...patches) =>
  claim(
    `tenant-a/postgres-db-${number}`,
    'Bound',
    labels({ 'cnpg.io/cluster': 'postgres-db' }),
    { spec: { resources: { requests: { storage: request } } }, status: { capacity: { storage: capacity } } },
    ...patches,
  );
const both = (...sizes) => [volume(1, ...sizes), volume(2, ...sizes)];
const quota = (hard) =>
  object(ResourceQuota, 'tenant-a/tenant-quota', {
    status: { hard: { 'requests.storage': hard }, used: { 'requests.storage': '20Gi' } },
  });

const stepsFor = (objects) => findingOf(postgresUnhealthy, objects).remediation;
/** `postgres-db-1 postgres-db-2: 20Gi`, with a question mark for a conditional step. */
const writesFor = (objects) =>
  stepsFor(objects)
    .filter(({ effect }) => effect === 'write')
    .map(({ operation, command, onlyIf }) => {
      const names = operation.targets.map(({ name }) => name).join(' ');
      return `${names}: ${/\d+[GM]i|true/.exec(command)[0]}${onlyIf ? '?' : ''}`;
    });

describe('a Postgres whose disk is full', () => {
  it('has its claims grown, then starts, then has its application follow', () => {
    const report = reportOf([full('10Gi'), ...both('10Gi'), instance(1, crashing('20m'))]);
    expect(headsOf(report)).toEqual([postgresUnhealthy.id]);
    expect(commandsOf(report.incidents[0])).toEqual([
      `kubectl -n tenant-a patch persistentvolumeclaim postgres-db-1 postgres-db-2 --type=merge -p '{"spec":{"resources":{"requests":{"storage":"20Gi"}}}}'`,
      'kubectl -n tenant-a wait cluster.postgresql.cnpg.io/postgres-db --for=condition=Ready --timeout=10m',
      `kubectl -n tenant-a patch postgreses.apps.cozystack.io db --type=merge -p '{"spec":{"size":"20Gi"}}'`,
    ]);
  });

  it.each([
    ['only the application was raised', [full('20Gi'), ...both('10Gi')], ['postgres-db-1 postgres-db-2: 20Gi']],
    ['one claim was grown', [full('10Gi'), volume(1, '20Gi'), volume(2, '10Gi')], ['postgres-db-2: 20Gi', 'db: 20Gi']],
    ['the resize is under way', [full('10Gi'), ...both('20Gi', '10Gi')], ['db: 20Gi']],
    ['the claims were grown', [full('10Gi'), ...both('20Gi')], ['postgres-db-1 postgres-db-2: 40Gi?']],
  ])('does not double again unasked when %s', (_, objects, writes) => {
    expect(writesFor(objects)).toEqual(writes);
  });

  it.each([
    ['2m', true],
    ['1h', undefined],
  ])('with a resize %s old has settling: %s', (age, settling) => {
    const resizing = both('20Gi', '10Gi', conditions(condition('Resizing', 'True', age)));
    expect(reportOf([full('10Gi'), ...resizing], { checks: [postgresUnhealthy] }).incidents[0].settling).toBe(settling);
  });

  it('is not grown by a further GiB for a volume that its driver rounded up', () => {
    expect(writesFor([full('10Gi'), volume(1, '10Gi', '10243Mi')])).toEqual(['postgres-db-1: 20Gi', 'db: 20Gi']);
  });

  it('grows only the claims where no value sets their size', () => {
    expect(writesFor([full('10Gi', {}), volume(1, '10Gi')])).toEqual(['postgres-db-1: 20Gi']);
  });

  it("sets the value of the application's own kind", () => {
    const { command } = stepsFor([full('10Gi', applicationLabels('Harbor', 'hub')), volume(1, '10Gi')]).at(-1);
    expect(command).toContain(`harbors.apps.cozystack.io hub --type=merge -p '{"spec":{"database":{"size":"20Gi"}}}'`);
  });

  it('grows the WAL volume where there is one', () => {
    const wal = volume('1-wal', '2Gi', '2Gi', labels({ 'cnpg.io/pvcRole': 'PG_WAL' }));
    expect(writesFor([full('10Gi'), volume(1, '10Gi'), wal])).toEqual(['postgres-db-1-wal: 4Gi']);
  });

  it('grows as far as a quota allows, or says what quota it needs', () => {
    expect(writesFor([full('10Gi'), ...both('10Gi'), quota('27Gi')])[0]).toBe('postgres-db-1 postgres-db-2: 13Gi');
    expect(stepsFor([full('10Gi'), ...both('10Gi'), quota('21Gi')])[0].description).toContain(
      'from 21Gi to at least 40Gi',
    );
  });

  it.each([
    [undefined, 'replicated: true?'],
    [true, 'postgres-db-1: 20Gi'],
  ])('minds a class whose allowVolumeExpansion is %s', (allowVolumeExpansion, first) => {
    const storageClass = object(StorageClass, 'replicated', { allowVolumeExpansion });
    expect(writesFor([full('10Gi'), volume(1, '10Gi'), storageClass])[0]).toBe(first);
  });

  it('writes nothing when no claim was read', () => {
    expect(stepsFor([full('10Gi')]).map(({ effect }) => effect)).toEqual(['read', 'manual']);
  });
});
