import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scrubLogCredentials } from '../../src/snapshot/log-credentials.js';

const json = (key: string) => (secret: string) => JSON.stringify({ user: 'app', [key]: secret, port: 1 });

/** Where a password may hold anything but a line break. */
const DELIMITED = [
  ...['secret', 'auth', 'password', 'clientSecret', 'api_key', 'Cookie'].map(json),
  (secret: string) => `DB_PASS=${secret}`,
  (secret: string) => `+ export PGPASSWORD=${secret}`,
  (secret: string) => `password:\t${secret}`,
  (secret: string) => `  password:     ${secret}`,
  (secret: string) => `    client-key-data: ${secret}`,
  (secret: string) => `> Cookie: theme=dark; session=${secret}`,
  (secret: string) => `redis-cli -h db -a ${JSON.stringify(secret)} ping`,
];
/** Where a space ends it. */
const BARE = [
  (secret: string) => `starting with DB_PASS=${secret} DB_HOST=db`,
  (secret: string) => `user: admin password:\t${secret}`,
  (secret: string) => `+ curl -sf -u admin:${secret} http://db/health`,
  (secret: string) => `curl --user=admin:${secret} http://db/health`,
  (secret: string) => `+ redis-cli -h db -a ${secret} ping`,
  (secret: string) => `>>> 'requirepass ${secret}'`,
  (secret: string) => `masterauth ${secret}`,
  (secret: string) => `mysql -uroot -p${secret} -e status`,
  (secret: string) => `host=db password=${secret} sslmode=require`,
];
const WRAPPERS = [(line: string) => line, (line: string) => `before\n2026-08-28T13:59:00.123456789Z ${line}\nafter`];
const inJson = (line: string) => JSON.stringify({ level: 'info', msg: line, caller: 'main.go' });

// Each end is marked, so that a part which survives is noticed.
const passwords = (characters: string) =>
  fc.string({ unit: fc.constantFrom(...characters), maxLength: 12 }).map((middle) => `Zq7${middle}Xk9`);
const SYMBOLS = 'aB3!@#$%^&*()-_+=[]{}:;,.<>/?|~';

it.each([
  ['delimited', DELIMITED, `${SYMBOLS} "'\\`, WRAPPERS],
  ['bare', BARE, SYMBOLS, [...WRAPPERS, inJson]],
  ['nested', DELIMITED.slice(0, 6), `${SYMBOLS} `, [inJson]],
])('removes every %s password, once and for all', (_, contexts, characters, wrappers) => {
  const logs = fc
    .tuple(passwords(characters), fc.constantFrom(...contexts), fc.constantFrom(...wrappers))
    .map(([secret, context, wrap]) => wrap(context(secret)));
  fc.assert(
    fc.property(logs, (log) => {
      const scrubbed = scrubLogCredentials(log);
      expect(scrubbed).not.toMatch(/Zq7|Xk9/);
      expect(scrubLogCredentials(scrubbed)).toBe(scrubbed);
    }),
    { seed: 16, numRuns: 3000 },
  );
});

it.each([
  ['Generated root password: swordfish', 'Generated root password: [redacted]'],
  ['{"msg":"ran with DB_PASS=a1b2","level":"info"}', '{"msg":"ran with DB_PASS=[redacted]","level":"info"}'],
  [`${'MIIEvQ1/'.repeat(8)}\n-----END PRIVATE KEY-----`, '[redacted]\n-----END PRIVATE KEY-----'],
  [`denied for AKIA${'Q'.repeat(16)}`, 'denied for [redacted]'],
])('scrubs %s', (log, scrubbed) => expect(scrubLogCredentials(log)).toBe(scrubbed));

it.each([
  "Access denied for user 'root'@'localhost' (using password: YES)",
  'FATAL: password authentication failed for user "app"',
  'failed to get secret: secrets "db-credentials" not found',
  'cannot read secret: tenant-a/db-credentials',
  'cannot get token: context deadline exceeded',
  'failed to refresh token: Unauthorized',
  'open token: /var/run/secrets/kubernetes.io/serviceaccount/token: no such file',
  'cache bypass=always auth=false',
  '{"auth":{"enabled":true},"secretName":"db"}',
  `pulled sha256 ${'0a1b2c3d'.repeat(8)}`,
])('keeps %s', (log) => expect(scrubLogCredentials(log)).toBe(log));
