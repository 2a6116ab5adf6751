import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ALL_CHECKS } from '../../src/checks/index.js';
import { planFor } from '../../src/diagnosis/diagnose.js';
import { FORMATS, render } from '../../src/output/index.js';
import { PLAIN } from '../../src/output/options.js';
import { Event } from '../../src/resources/kinds/core.js';
import { Field } from '../../src/resources/shape.js';
import type { Shape } from '../../src/resources/shape.js';
import { scrubLog } from '../../src/snapshot/builder.js';
import { scrubText } from '../../src/snapshot/credentials/index.js';
import { Projection } from '../../src/snapshot/projection.js';
import type { Raw } from '../support/builders/object.js';
import { release } from '../support/builders/releases.js';
import { pod, warningEvent } from '../support/builders/workloads.js';
import { reportOf, snapshotOf } from '../support/diagnose.js';
import { plantedCluster } from '../support/planted.js';

const SEEDED = { seed: 4, numRuns: 40 };

it('keeps the chart version that helm-controller puts on its events', () => {
  const event = warningEvent(release('tenant-a/web'), 'UpgradeFailed', 'failed with chart web@0.0.0+02e914f4546f');
  event.metadata.annotations = { 'helm.toolkit.fluxcd.io/revision': '0.0.0+02e914f4546f' };
  expect(snapshotOf([event]).all(Event)[0].message).toBe(event.message);
});

describe('planted secrets', () => {
  it('reach no snapshot', () => {
    const { objects } = snapshotOf(plantedCluster(), { checks: ALL_CHECKS });
    expect(objects.length).toBeGreaterThan(12);
    expect(JSON.stringify(objects).match(/PLANTED[\w-]*|UExBTlRFRC/g)).toBeNull();
    expect(JSON.stringify(objects)).toContain('https://images.example.org/redacted/my disk.img');
  });

  it.each(FORMATS)('reach no %s report', async (format) => {
    const report = reportOf(plantedCluster());
    expect(report.findings.map(({ check }) => check)).toEqual(
      expect.arrayContaining(['vm-generation-lag', 'release-loop', 'pods-failing']),
    );
    expect(await render(report, format, { ...PLAIN, verbose: true, width: 9999 })).not.toMatch(/PLANTED|#cloud-config/);
  });

  it('leak in no spelling, and a second projection changes nothing', () => {
    const property = fc.property(
      fc.stringMatching(/^[a-zA-Z0-9!#$%&*+/?@^_~.()-]{0,12}$/),
      fc.stringMatching(/^[A-Z]{3}\d[a-z]{4}$/),
      (odd, core) => {
        const { objects } = snapshotOf(plantedCluster((place) => `X${odd}${core}${place}`));
        expect(JSON.stringify(objects)).not.toContain(core);
        expect(snapshotOf(structuredClone(objects) as Raw[]).objects).toEqual(objects);
      },
    );
    fc.assert(property, SEEDED);
  });

  it("are taken out of any tenant's lines in a controller's log", () => {
    const log = scrubLog(snapshotOf(plantedCluster()), 'cozy-fluxcd', '{"msg":"bad PLANTED-values"}\nnext line\n');
    expect(log).toBe('{"msg":"bad [redacted]"}\nnext line\n');
  });
});

describe('every kind', () => {
  const junk = fc.jsonValue({ maxDepth: 2 });
  /** Values of the shape's form, with anything at any place. */
  function near(shape: Shape): fc.Arbitrary<unknown> {
    if (Array.isArray(shape)) return fc.array(near(shape[0]), { maxLength: 2 });
    const rule = shape instanceof Field ? shape.rule : { fields: shape };
    if ('of' in rule) return rule.is === 'map' ? fc.record({ a: near(rule.of) }) : near(rule.of);
    if (!('fields' in rule)) return junk;
    const fields = Object.entries(rule.fields).map(([key, inner]) => [key, near(inner as Shape)]);
    return fc.oneof(
      { weight: 9, arbitrary: fc.record({ ...Object.fromEntries(fields), other: junk }, { requiredKeys: [] }) },
      junk,
    );
  }
  const kinds = new Map(planFor({ checks: ALL_CHECKS }).requests.map(({ kind }) => [kind.id, kind]));

  it.each([...kinds])('%s is projected from anything, and to the same again', (_, kind) => {
    const property = fc.property(near(kind.shape), (fields) => {
      const once = new Projection().project(kind, { ...(fields as object), metadata: { name: 'revision-start-vm-1' } });
      expect(new Projection().project(kind, structuredClone(once))).toEqual(once);
    });
    fc.assert(property, { ...SEEDED, numRuns: 15 });
  });
});

describe('messages', () => {
  const after = (message: string, ...others: Raw[]) =>
    snapshotOf([warningEvent(pod('tenant-a/web'), 'Failed', message), ...others]).all(Event)[0].message;
  const withPassword = (password: unknown, path = 'tenant-a/postgres-db') =>
    release(path, { spec: { values: { users: { app: { password } } } } });
  const FAILURE =
    "Running 'upgrade' action with timeout of 10m0s for tenant-a/postgres-db with chart postgres@0.0.0: timeout waiting for: [Cluster/tenant-a/postgres-db status: 'InProgress']: context deadline exceeded";

  it.each([
    'postgres',
    'timeout',
    'upgrade',
    'InProgress',
    'Cluster',
    'tenant-a',
    'postgres-db',
    '10m0s',
    'status',
    'context deadline exceeded',
  ])('stay whole when a password is %j', (password) => expect(after(FAILURE, withPassword(password))).toBe(FAILURE));

  it("stay whole whatever another tenant's password is", () => {
    expect(after(FAILURE, withPassword(FAILURE, 'tenant-b/db'))).toBe(FAILURE);
  });

  it.each([
    ['timeout', 'Invalid value: "timeout": too weak', 'Invalid value: "[redacted]": too weak'],
    [123456, 'Invalid value: "123456"', 'Invalid value: "[redacted]"'],
    ['xKqPzLmNbV', 'cannot use xKqPzLmNbV here', 'cannot use [redacted] here'],
    ['a"b c\\d-99', 'cannot use "a\\"b c\\\\d-99"', 'cannot use "[redacted]"'],
  ])('lose a quoted password of %j', (password, message, scrubbed) =>
    expect(after(message, withPassword(password))).toBe(scrubbed),
  );

  it('are withheld rather than searched without end', () => {
    const lookAlikes = Array.from({ length: 300 }, (_, at) =>
      withPassword(`${'A'.repeat(at + 9)}1`, `tenant-a/db-${at}`),
    );
    expect(after(`bad ${'A'.repeat(30_000)}`, ...lookAlikes)).toBe('[redacted]');
  });

  it('keep the names of what is missing', () => {
    const env = [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'db-credentials-1', key: 'app-password' } } }];
    const values = {
      existingSecret: 'tls-secret-1',
      image: 'example.org/app',
      url: 'https://images.example.org/a.img',
    };
    const message =
      'no key app-password in secret "db-credentials-1" or "tls-secret-1"; exec "/usr/bin/app-2"; https://images.example.org/a.img: 404';
    const container = { name: 'a', env, command: ['/usr/bin/app-2'] };
    expect(
      after(
        message,
        pod('tenant-a/web', { spec: { containers: [container] } }),
        release('tenant-a/a', { spec: { values } }),
      ),
    ).toBe(message);
  });
});

describe('forms of credentials', () => {
  it.each([
    ['get "https://a:p@ss/w@host/x?sig=1": 403', 'get "https://host/x": 403'],
    ['postgres://app:pw@db:5432/app, redis://:pw@cache', 'postgres://db:5432/app, redis://cache'],
    ['https://one/a,https://u:pw@two/b', 'https://one/a,https://two/b'],
    ['https://one/?next=https://two/private', 'https://one/'],
    ['https://hooks.slack.com/services/T0/B0/abc', 'https://hooks.slack.com/redacted'],
    ['https://api.telegram.org/bot12:abc/sendMessage', 'https://api.telegram.org/botredacted'],
    ['host=db password=a,b user=app', 'host=db password=[redacted] user=app'],
    ['{"apiKey":"a b"}', '{"apiKey":"[redacted]"}'],
    ['mysql --password hunter2 failed', 'mysql --password [redacted] failed'],
    ["CREATE USER a IDENTIFIED BY 'b c'", "CREATE USER a IDENTIFIED BY '[redacted]'"],
    ['Authorization: Bearer abc123def456ghi', 'Authorization: Bearer [redacted]'],
    ['dial app:pw@tcp(db:3306)/app', 'dial app:[redacted]@tcp(db:3306)/app'],
    [
      '-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----',
      '-----BEGIN PRIVATE KEY-----[redacted]-----END PRIVATE KEY-----',
    ],
    ['login failed: secret=S3cr3tC', 'login failed: secret=[redacted]'],
    ['Authorization: Token S3cr3tEEEEEEEE', 'Authorization: Token [redacted]'],
  ])('%j loses its credential', (text, scrubbed) => {
    expect(scrubText(text)).toBe(scrubbed);
    expect(scrubText(scrubbed)).toBe(scrubbed);
  });

  it.each([
    'oci://example.org/chart@sha256:abc',
    'failed to fetch token: unexpected status: 403 Forbidden',
    'failed to fetch anonymous token: Get "https://example.org/token": timeout',
    'password authentication failed for user "app"',
    'secret "app-token" not found',
    'Basic authentication is required',
  ])('%j stays', (text) => expect(scrubText(text)).toBe(text));
});
