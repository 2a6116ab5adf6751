import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Event } from '../../src/resources/kinds/core.js';
import { DataVolume } from '../../src/resources/kinds/kubevirt.js';
import { PersistentVolumeClaim } from '../../src/resources/kinds/storage.js';
import { scrubLog } from '../../src/snapshot/builder.js';
import { annotations, object } from '../support/builders/object.js';
import type { Raw } from '../support/builders/object.js';
import { release } from '../support/builders/releases.js';
import { pod, warningEvent } from '../support/builders/workloads.js';
import { snapshotOf } from '../support/diagnose.js';
import { ANY, inJson, passwords } from '../support/password-contexts.js';

const inValues = (password: string) => release('tenant-a/db', { spec: { values: { users: { app: { password } } } } });
const running = (container: object) => pod('tenant-a/job', { spec: { containers: [{ name: 'a', ...container }] } });
const base64 = (text: string) => Buffer.from(text).toString('base64');

/** The text as a message, which must be the same as a log, and the same again from a bundle. */
function scrubbed(text: string, ...others: Raw[]) {
  const snapshot = snapshotOf([warningEvent(pod('tenant-a/web'), 'Failed', text), ...others]);
  const { message } = snapshot.all(Event)[0];
  const again = snapshotOf(structuredClone(snapshot.objects) as Raw[]);
  expect(again.objects).toEqual(snapshot.objects);
  expect([scrubLog(snapshot, 'tenant-a', text), scrubLog(again, 'tenant-a', message)]).toEqual([message, message]);
  return message;
}

it('removes a password wherever it was given, however it is spelt', () => {
  const places = [
    inValues,
    (secret) => running({ env: [{ name: 'DB_PASS', value: secret }] }),
    (secret) => running({ command: ['mysql', '-uroot', `-p${secret}`] }),
    (secret) => running({ command: ['redis-cli', '-a', secret] }),
    (secret) => running({ command: ['curl', '-u', `app:${secret}`] }),
    (secret) => running({ args: [`--db-password=${secret}`] }),
    (secret) => running({ env: [{ name: 'DATABASE', value: `postgres://app:${encodeURIComponent(secret)}@db/a` }] }),
  ];
  const spellings = [
    (secret) => secret,
    (secret) => inJson(inJson(secret)),
    (secret) => JSON.stringify(secret).replaceAll('<', '\\u003c').replaceAll('>', '\\u003e').replaceAll('&', '\\u0026'),
    encodeURIComponent,
    (secret) => secret.replaceAll("'", "''"),
    base64,
    (secret) => base64(`app:${secret}`),
    (secret) => base64(`root:${secret}\n`),
  ];
  const cases = fc.tuple(passwords(ANY), fc.constantFrom(...places), fc.constantFrom(...spellings));
  fc.assert(
    fc.property(cases, ([secret, place, spell]) => {
      const message = scrubbed(`cannot use ${spell(secret)} here: 403 Forbidden`, place(secret));
      expect(message).toMatch(/^cannot use .*\[redacted\].* here: 403 Forbidden$/);
      expect(message).not.toMatch(/Zq7|Xk9|[A-Za-z\d+/]{13}/);
    }),
    { seed: 16, numRuns: 100 },
  );
});

it.each([
  ['*Tr0ub4dor', "yaml: unknown anchor 'Tr0ub4dor' referenced", "yaml: unknown anchor '[redacted]' referenced"],
  ["correct'horse", 'syntax error at or near "horse"', 'syntax error at or near "[redacted]"'],
  ['correct&horse', 'sh: 1: horse: not found', 'sh: 1: [redacted]: not found'],
  ['pa$$k3J9xQ', 'cannot use pa812k3J9xQ', 'cannot use pa812[redacted]'],
  ['k3J9xQ2mZp7LwT5v', 'cut short: k3J9xQ2mZp7L...', 'cut short: [redacted]...'],
])('removes a part of %s', (password, text, clean) => expect(scrubbed(text, inValues(password))).toBe(clean));

it.each(["admin'1234", 'admin-2026!', 'password#admin', 'authentication1!'])(
  'keeps the cause beside %s',
  (password) => {
    const text = 'FATAL: password authentication failed for user "admin"; secret "admin" not found';
    expect(scrubbed(text, inValues(password))).toBe(text);
  },
);

it.each([{ command: ['sh', '-c', 'mysql -uroot -pS3cr3tPw -e status'] }, { args: ['-uroot', '-pS3cr3tPw'] }])(
  'removes the password of %j',
  (container) => expect(scrubbed('rejected S3cr3tPw today', running(container))).toBe('rejected [redacted] today'),
);

it('removes what a text itself shows to be a password', () => {
  expect(scrubbed('+ mysql -pS3cr3tPw\nrejected S3cr3tPw')).toBe('+ mysql -p[redacted]\nrejected [redacted]');
});

it.each([
  ['https://cloud.example.org/s/horse/download', 'https://cloud.example.org/redacted/download'],
  ['https://example.org/correct-horse/a.qcow2', 'https://example.org/redacted/a.qcow2'],
  ['https://example.org/correct-horse', 'https://example.org/redacted'],
  ['https://example.org/horse/my disk.img?X-Amz-Signature=horse', 'https://example.org/redacted/my disk.img'],
  ['https://example.org/a.img', 'https://example.org/a.img'],
  ['docker://quay.io/containerdisks/fedora:41', 'docker://quay.io/containerdisks/fedora:41'],
  ...['1/horse', 'a#horse', 'a@horse', 'a<horse', 'a horse', 'a@b.c horse', 'a?b=horse'].map((password) => [
    `https://app:${password}@example.org/a.img`,
    'https://example.org/a.img',
  ]),
])("keeps of a disk's %s the host and the file", (url, kept) => {
  const disk = object(DataVolume, 'tenant-a/disk', { spec: { source: { http: { url } } } });
  const claim = object(
    PersistentVolumeClaim,
    'tenant-a/disk',
    annotations({ 'cdi.kubevirt.io/storage.import.endpoint': url }),
  );
  expect(scrubbed(`Get "${url}": 404; gave up on ${url} today`, disk)).toBe(
    `Get "${kept}": 404; gave up on ${kept} today`,
  );
  expect(JSON.stringify(snapshotOf([disk, claim]).objects).split(`"${kept}"`)).toHaveLength(3);
});
