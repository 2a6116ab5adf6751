import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scrubText } from '../../src/snapshot/credentials/index.js';
import {
  ANY,
  BARE,
  inJson,
  inLog,
  LINES,
  MARKS,
  passwords,
  QUOTED,
  SYMBOLS,
  URLS,
} from '../support/password-contexts.js';

const asIs = (line: string) => line;
const twiceInJson = (line: string) => inJson(inJson(line));

it.each([
  ['quoted', QUOTED, ANY, [asIs, inLog, inJson, twiceInJson]],
  ['whole-line', LINES, ANY, [asIs, inLog]],
  ['bare', BARE, SYMBOLS, [asIs, inLog, inJson, twiceInJson]],
  ['URL', URLS, `${SYMBOLS} `, [asIs, inLog, inJson]],
])('removes every %s password, and leaves what follows it', (_, contexts, characters, wrappers) => {
  const logs = fc
    .tuple(passwords(characters), fc.constantFrom(...contexts), fc.constantFrom(...wrappers))
    .map(([secret, context, wrap]) => wrap(context(secret)));
  const ending = (text: string) => text.match(/403 Forbidden|too weak|sslmode|USER=app|user: app|after$|main\.go/g);
  fc.assert(
    fc.property(logs, (log) => {
      const scrubbed = scrubText(log);
      expect(scrubbed).not.toMatch(MARKS);
      expect(ending(scrubbed)).toEqual(ending(log));
      expect(scrubText(scrubbed)).toBe(scrubbed);
    }),
    { seed: 16, numRuns: 2000 },
  );
});

it('settles on any mixture of forms', () => {
  const pieces = [
    ...ANY,
    '\n',
    '://',
    'password',
    'token: ',
    'curl -u ',
    'Cookie: ',
    'https://h/s/',
    '[redacted]',
    'Zq7wV',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: 'max' }), (parts) => {
      const scrubbed = scrubText(`said ${parts.join('')}`);
      expect(scrubbed).toMatch(/^said /);
      expect(scrubText(scrubbed)).toBe(scrubbed);
    }),
    { seed: 16, numRuns: 2000 },
  );
});

it.each([
  ['Generated root password: swordfish', 'Generated root password: [redacted]'],
  ['{"msg":"ran with DB_PASS=a1b2","level":"info"}', '{"msg":"ran with DB_PASS=[redacted]","level":"info"}'],
  [`${'MIIEvQ1/'.repeat(8)}\nAb1=\n-----END PRIVATE KEY-----`, '[redacted]\n-----END PRIVATE KEY-----'],
  [`denied for AKIA${'Q'.repeat(16)}`, 'denied for [redacted]'],
  ['Unseal Key 1: aB3/x9+Q', 'Unseal Key 1: [redacted]'],
  ['<password>a b</password>', '<password>[redacted]</password>'],
  ["{'password': b'a b', 'user': 'app'}", "{'password': b'[redacted]', 'user': 'app'}"],
  ['map[Authorization:[Basic YTpiYzEy]]', 'map[Authorization:[Basic [redacted]]]'],
  ["yaml: unknown anchor 'horse' referenced", "yaml: unknown anchor '[redacted]' referenced"],
  ["ALTER ROLE a PASSWORD 'ab'cd' LOGIN", "ALTER ROLE a PASSWORD '[redacted]' LOGIN"],
  [
    'parse "https://app:horse": invalid port ":horse" after host',
    'parse "https://app:[redacted]": invalid port ":[redacted]" after host',
  ],
  ['https://cloud.example.org/s/horse/download: 404', 'https://cloud.example.org/s/redacted/download: 404'],
  ['https://example.org/dl/k3J9xQ2mZp/a.img', 'https://example.org/dl/redacted/a.img'],
  ['https://hc.example/5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278', 'https://hc.example/redacted'],
  ['Get "https://s3/b/my big disk.img?Expires=1&x=Zq7": 403', 'Get "https://s3/b/my big disk.img": 403'],
  ['postgres://app:1234/abc@db/app', 'postgres://db/app'],
  ['postgres://app:a b@db failed', 'postgres://db failed'],
  ['postgres://app:pw@db refused ops@example.org', 'postgres://db refused ops@example.org'],
  ['https://a:b@host/x?mail=a@example.org', 'https://host/x'],
  [String.raw`{"dsn":"mysql:\/\/a:Zq7@db\/x"}`, String.raw`{"dsn":"mysql:\/\/db\/x"}`],
  ['next=https%3A%2F%2Fa%3AZq7%40host', 'next=https%3A%2F%2Fhost'],
])('scrubs %s', (log, scrubbed) => expect(scrubText(log)).toBe(scrubbed));

it.each([
  "Access denied for user 'root'@'localhost' (using password: YES)",
  'FATAL: password authentication failed for user "app"',
  'failed to get secret: secrets "db-credentials" not found',
  'failed to get secret: "db-credentials" not found',
  'MountVolume.SetUp failed for volume "token" : secret "app-token" not found',
  'references non-existent secret key: tls.crt',
  'cannot read secret: tenant-a/db-credentials',
  '"msg"="cannot sync" secret="tenant-a/tls"',
  'cannot get token: context deadline exceeded',
  'failed to refresh token: Unauthorized',
  'failed to fetch oauth token: 403 Forbidden',
  'failed to fetch token: serviceaccounts "app" not found',
  'cannot get token: x509: certificate signed by unknown authority',
  'failed to verify signature: crypto/rsa: verification error',
  "at '/users/app/password': got number, want string",
  'open token: /var/run/secrets/kubernetes.io/serviceaccount/token: no such file',
  'cache bypass=always auth=false',
  'the flag --password is required',
  'Authorization: Forbidden for this user',
  '{"auth":{"enabled":true},"secretName":"db"}',
  `pulled sha256 ${'0a1b2c3d'.repeat(8)}`,
  `Failed to pull image "ghcr.io/acme/auth:main-1a2b3c@sha256:${'0a1b2c3d'.repeat(8)}": 403 Forbidden`,
  'pulling external-secret:v1.2 as system:serviceaccount:auth:default, dial auth:8080',
  `docker://nginx:1.27@sha256:${'0a1b2c3d'.repeat(8)}`,
  'Head "https://ghcr.io/v2/acme/app/manifests/3f9a1c2b7d4e": 403 Forbidden',
  'Post "https://capi.cozy-cluster-api.svc:443/validate-cluster-x-k8s-io-v1beta1-cluster": EOF',
  'Post "https://policy.example.org:9443/validate/v1alpha1/pods": EOF',
  'http://minio:9000 refused ops@example.org',
  'https://cloud-images.ubuntu.com/noble/20260801/Fedora-Cloud-Base-41-1.4.x86_64.qcow2',
])('keeps %s', (log) => expect(scrubText(log)).toBe(log));
