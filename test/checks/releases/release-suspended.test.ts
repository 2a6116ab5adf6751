import { describe, expect, it } from 'vitest';
import { releaseSuspended } from '../../../src/checks/releases/release-suspended.js';
import { ExternalArtifact } from '../../../src/resources/kinds/flux-sources.js';
import { object } from '../../support/builders/object.js';
import { failing, release } from '../../support/builders/releases.js';
import { findingOf, findingsOf } from '../../support/diagnose.js';

const suspended = (...patches) =>
  release(
    'tenant-a/vpn',
    {
      metadata: { generation: 2 },
      spec: { suspend: true },
      status: { lastAttemptedRevisionDigest: 'sha256:aaaaaaaaaaaa' },
    },
    ...patches,
  );
const chart = (digest) =>
  object(ExternalArtifact, 'cozy-system/chart', { status: { artifact: { revision: `latest@sha256:${digest}` } } });

describe('release-suspended', () => {
  it('is quiet about a release that is not suspended', () => {
    expect(findingsOf(releaseSuspended, [release('tenant-a/vpn')])).toEqual([]);
  });

  it('is a notice while nothing is held back', () => {
    expect(findingOf(releaseSuspended, [suspended(), chart('aaaaaaaaaaaa')]).severity).toBe('info');
  });

  it.each([
    ['has missed a chart update', [suspended(), chart('bbbbbbbbbbbb')]],
    ['holds back 2 edits', [suspended({ metadata: { generation: 4 } })]],
    ['is not Ready', [suspended(failing('boom'))]],
  ])('warns when it %s', (cost, objects) => {
    const finding = findingOf(releaseSuspended, objects);
    expect(finding).toMatchObject({ severity: 'warning', summary: `Release tenant-a/vpn is suspended and ${cost}.` });
    expect(finding.remediation.find(({ onlyIf }) => onlyIf)?.command).toBe(
      `kubectl -n tenant-a patch helmrelease vpn --type=merge -p '{"spec":{"suspend":false}}'`,
    );
  });
});
