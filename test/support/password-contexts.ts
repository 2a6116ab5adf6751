import fc from 'fast-check';

type Context = (secret: string) => string;

const q = JSON.stringify;
const json = (key: string) => (secret: string) => q({ user: 'app', [key]: secret, port: 1 });
const sql = (secret: string) => `'${secret.replaceAll("'", "''")}'`;

export const SYMBOLS = 'aB3!@#$%^&*()-_+=[]{}:;,.<>/?|~';
export const ANY = `${SYMBOLS} "'\\é`;

/** Each end is marked, so that a part which survives is noticed. */
export const passwords = (characters: string) =>
  fc.string({ unit: fc.constantFrom(...characters), maxLength: 12 }).map((middle) => `Zq7wV${middle}R4Xk9`);
export const MARKS = /Zq7|Xk9/;

/** Where a password may hold anything but a line break. */
export const QUOTED: Context[] = [
  ...['secret', 'auth', 'password', 'clientSecret', 'api_key', 'Cookie', 'X-Auth-Token'].map(json),
  (secret) => `redis-cli -h db -a ${q(secret)} ping`,
  (secret) => `exec ${q(['redis-cli', '-a', secret, 'ping'])}`,
  (secret) => `args: ${q(['--db-password', secret, '--verbose'])}`,
  (secret) => `env: ${q([{ name: 'DB_PASSWORD', value: secret }])}`,
  (secret) => `core.EnvVar{Name:"API_TOKEN", Value:${q(secret)}, ValueFrom:(*core.EnvVarSource)(nil)}`,
  (secret) => `headers ${q({ 'X-Api-Key': [secret] })}`,
  (secret) => `spec.users.app.password: Invalid value: ${q(secret)}: too weak`,
  (secret) => `level=info password=${q(secret)} user=app`,
  (secret) => `STATEMENT: ALTER ROLE app PASSWORD ${sql(secret)};`,
  (secret) => `dial "postgres://app:${encodeURIComponent(secret)}@db:5432/app"`,
];

/** Where it runs to the end of its line. */
export const LINES: Context[] = [
  (secret) => `DB_PASS=${secret}`,
  (secret) => `+ export PGPASSWORD=${secret}`,
  (secret) => `password:\t${secret}`,
  (secret) => `  password:     ${secret}`,
  (secret) => `    client-key-data: ${secret}`,
  (secret) => `> Cookie: theme=dark; session=${secret}`,
  (secret) => `password: |\n  ${secret}\n  ${secret}\nuser: app`,
  (secret) => `-----BEGIN RSA PRIVATE KEY-----\n${secret}\n${secret}\n-----END RSA PRIVATE KEY-----`,
];

/** Where a space ends it. */
export const BARE: Context[] = [
  (secret) => `starting with DB_PASS=${secret} DB_HOST=db`,
  (secret) => `HOME=/root\nAWS_SECRET_ACCESS_KEY=${secret}\nUSER=app`,
  (secret) => `user: admin password:\t${secret}`,
  (secret) => `+ curl -sf -u admin:${secret} http://db/health`,
  (secret) => `curl --user=admin:${secret} http://db/health`,
  (secret) => `+ redis-cli -h db -a ${secret} ping`,
  (secret) => `>>> 'requirepass ${secret}'`,
  (secret) => `masterauth ${secret}`,
  (secret) => `mysql -uroot -p${secret} -e status`,
  (secret) => `host=db password=${secret} sslmode=require`,
  (secret) => `Server=db;Uid=app;Pwd=${secret};`,
  (secret) => `dial app:${secret}@tcp(db:3306)/app`,
  (secret) => `config {User:app Password:${secret} Port:1}`,
  (secret) => `- name: DB_PASSWORD\n  value: ${secret}`,
  (secret) => `machine db login app password ${secret}`,
  (secret) => `GET /disk.img?X-Amz-Signature=${encodeURIComponent(secret)} HTTP/1.1`,
];

/** A password stands in these as it was typed. */
export const URLS: Context[] = [
  (secret) => `Get "https://app:${secret}@images.example.org/a.img": 403 Forbidden`,
  (secret) => `cannot reach postgres://app:${secret}@db:5432/app: 403 Forbidden`,
  (secret) => `redis://:${secret}@cache:6379 said 403 Forbidden`,
  (secret) => `amqp://a@example.org:${secret}@mq/ said 403 Forbidden`,
];

export const inLog = (line: string) => `before\n2026-08-28T13:59:00.123456789Z ${line}\nafter`;
export const inJson = (line: string) => q({ level: 'info', msg: line, caller: 'main.go' });
