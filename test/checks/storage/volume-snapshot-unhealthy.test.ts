import { describe, expect, it } from 'vitest';
import { volumeSnapshotUnhealthy } from '../../../src/checks/storage/volume-snapshot-unhealthy.js';
import { VolumeSnapshot, VolumeSnapshotContent } from '../../../src/resources/kinds/storage.js';
import { ago, created, object } from '../../support/builders/object.js';
import { findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const error = { message: 'a replica is offline', time: ago('5s') };
const snapshot = (age, status) => object(VolumeSnapshot, 'tenant-a/nightly', created(age), { status });

describe('volume-snapshot-unhealthy', () => {
  it.each([snapshot('9d', { readyToUse: true, error }), snapshot('20m', { readyToUse: false })])(
    'is quiet about snapshot %#',
    (subject) => {
      expect(findingsOf(volumeSnapshotUnhealthy, [subject])).toEqual([]);
    },
  );

  it.each([snapshot('20m', { error }), snapshot('2h', {})])('warns about snapshot %#', (subject) => {
    expect(findingOf(volumeSnapshotUnhealthy, [subject]).severity).toBe('warning');
  });

  it('tells a snapshot and its content as one incident', () => {
    const spec = { volumeSnapshotRef: { namespace: 'tenant-a', name: 'nightly' } };
    const content = object(VolumeSnapshotContent, 'snapcontent-1', { spec, status: { error } });
    const { incidents, findings } = reportOf([snapshot('1h', { error }), content]);
    expect(findings).toHaveLength(2);
    expect(incidents).toMatchObject([
      { title: 'VolumeSnapshot tenant-a/nightly cannot be used: a replica is offline.' },
    ]);
  });
});
