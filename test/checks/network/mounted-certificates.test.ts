import { describe, expect, it } from 'vitest';
import { CheckRunner } from '../../../src/diagnosis/run-checks.js';
import { certificatesRenewedUnder } from '../../../src/facts/network/mounted-certificates.js';
import { Certificate } from '../../../src/resources/kinds/certificates.js';
import { Pod } from '../../../src/resources/kinds/workloads.js';
import { DAY, formatTime } from '../../../src/support/time.js';
import { NOW, object } from '../../support/builders/object.js';
import { pod } from '../../support/builders/workloads.js';
import { snapshotOf } from '../../support/diagnose.js';

const inDays = (days) => formatTime(NOW + days * DAY);
const renewed = (daysAgo, revision = 2) =>
  object(Certificate, 'a/tls', {
    spec: { secretName: 'tls' },
    status: { revision, notBefore: inDays(-daysAgo), renewalTime: inDays(6 - daysAgo), notAfter: inDays(9 - daysAgo) },
  });
const SECRET = { secret: { secretName: 'tls' } };

describe('certificatesRenewedUnder', () => {
  // The pod has run for nine days, and the certificate is renewed three days before it expires.
  it.each([
    ['a renewal before the start', renewed(10), SECRET, []],
    ['a first issuance', renewed(4, 1), SECRET, []],
    ['an old certificate that still holds', renewed(2), SECRET, [false]],
    ['one that has expired', renewed(4), SECRET, [true]],
    ['a projected volume', renewed(4), { projected: { sources: [{ secret: { name: 'tls' } }] } }, [true]],
  ])('tells %s', (_, certificate, volume, expired) => {
    const { run } = new CheckRunner(snapshotOf([certificate, pod('a/web', { spec: { volumes: [volume] } })]), {
      checks: [],
    });
    expect(certificatesRenewedUnder(run.snapshot.all(Pod)[0], run).map(({ hasOldExpired }) => hasOldExpired)).toEqual(
      expired,
    );
  });
});
