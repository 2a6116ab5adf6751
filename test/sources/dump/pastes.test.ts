import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { failing, release } from '../../support/builders/releases.js';
import { outcomeOf } from '../../support/dump-text.js';
import { jsonOf, listOf, yamlOf } from '../../support/dumps.js';

const MESSAGE = `café is closed\n\n> error: {"a": [\n---\n$ ls\n${'and a line that is long enough to be folded '.repeat(3)}`;
const [web, db] = [release('tenant-a/web', failing(MESSAGE)), release('tenant-b/db')];
const yaml = yamlOf(listOf([web, db]));
const clean = await outcomeOf(yaml);

const COMMAND = 'kubectl get hr -A -o yaml';
const PROMPTS = [
  '$ ',
  '# ',
  '% ',
  '> ',
  '❯ ',
  'ops@jump:~$ ',
  '(venv) ops@jump:~$ ',
  '[root@jump ~]# ',
  'ops@laptop ~ % ',
  'laptop:~ ops$ ',
  'bash-5.2$ ',
  'ops@jump ~/work (main)> ',
  '➜  work git:(main) ✗ ',
  '~/work on ☸ prod (tenant-root) took 2s\n❯ ',
  '┌──(ops㉿jump)-[~]\n└─$ ',
  '[14:02:11] {prod} ~ $ ',
  'prod: ~/work: main $ ',
  'PS C:\\Users\\ops> ',
  'C:\\Users\\ops>',
  '\u001b[?2004h\u001b]0;ops@jump: ~\u0007\u001b[01;32mops@jump\u001b[00m:~$ ',
];
const REMARKS = [
  '',
  '=== tenant-a ===',
  '--------------------',
  '----- next -----',
  '**********',
  '### Output',
  '==> hr.yaml <==',
  'tenant-a',
  'namespace: tenant-a',
  'Here is what I see: it fails.',
  'note: see this: it is odd',
  '- first: we upgraded: it broke',
  '- a plain bullet',
  'On Friday, Ops <ops@example.org> wrote:',
  'Connection to jump closed.',
  'bash: warning: setlocale: LC_ALL: cannot change locale (en_US.UTF-8)',
  'sudo: unable to resolve host jump: Name or service not known',
  'Warning: v1 Endpoints is deprecated',
  'Error from server (NotFound): pods "gone" not found',
];
const eachLine = (lead) => (text) => text.replace(/^.*\n/gm, (line, at) => lead(line, at) + line);
const FRAMES = [
  (text) => text,
  (text) => `\`\`\`yaml\n${text}\`\`\`\n`,
  (text) => `~~~\n${text}~~~\n`,
  (text) => `\`\`\`${text.trimEnd()}\`\`\`\n`,
  (text) => `{code:yaml}\n${text}{code}\n`,
  (text) => `<details>\n<pre>\n${text}</pre>\n</details>\n`,
  (text) => `The output:\n\n${eachLine(() => '    ')(text)}`,
];
const MARGINS = [
  (text) => text,
  eachLine(() => '> '),
  eachLine((line) => (line === '\n' ? '>' : '> ')),
  eachLine(() => '> > '),
  eachLine(() => '>> '),
];
const WRITERS = [
  (one) => yamlOf(listOf([one])),
  (one) => jsonOf(listOf([one])),
  (one) => `${JSON.stringify(listOf([one]))}\n`,
  yamlOf,
  jsonOf,
];
const ENCODINGS = [
  (text) => text,
  (text) => text.replaceAll('\n', '\r\n'),
  (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
];

describe('a paste', () => {
  it('gives the result of a clean file, whatever stands around and before its lines', async () => {
    const oneOf = (choices) => fc.constantFrom(...choices);
    const aside = fc.oneof(
      oneOf(REMARKS),
      oneOf(PROMPTS).map((prompt) => prompt + COMMAND),
      oneOf(PROMPTS),
    );
    const asides = fc.array(aside, { maxLength: 2 }).map((lines) => lines.map((line) => `${line}\n`).join(''));
    const output = (one) => fc.tuple(oneOf(WRITERS), oneOf(FRAMES)).map(([write, frame]) => frame(write(one)));
    const paste = fc
      .tuple(oneOf(MARGINS), fc.tuple(asides, output(web), asides, output(db), asides))
      .map(([margin, parts]) => margin(parts.join('')));
    const property = fc.asyncProperty(
      paste,
      oneOf(ENCODINGS),
      fc.integer({ min: 7, max: 999 }),
      async (text, encode, size) => {
        expect(await outcomeOf(encode(text), size)).toEqual(clean);
      },
    );
    expect(clean).toMatchObject({ names: ['HelmRelease tenant-a/web', 'HelmRelease tenant-b/db'], gap: undefined });
    await fc.assert(property, { seed: 16, numRuns: 500 });
  });

  const [first, second] = [web, db].map((one) => yamlOf(listOf([one])));
  const utf16 = (text) => Buffer.from(text.replaceAll('\n', '\r\n'), 'utf16le');
  let number = 0;

  it.each([
    ["a CI log's times", eachLine((_, at) => `2026-08-28T14:00:0${at % 10}.${at}Z `)(yaml)],
    ["a CI log's times before JSON", eachLine((_, at) => `2026-08-28T14:00:0${at % 10}.${at}Z `)(jsonOf([web, db]))],
    ['a job and a step before each line', eachLine(() => 'e2e\tCollect\t')(yaml)],
    ['line numbers', eachLine(() => `${String(++number).padStart(6)}\t`)(yaml)],
    ['a prompt on the first line', `ops@jump:~$ ${yaml}`],
    ['a prompt after compact JSON', `${JSON.stringify([web, db])}[ops@jump ~]$ `],
    ['indents made unbreakable', yaml.replace(/^ +/gm, (indent) => '\u00a0'.repeat(indent.length))],
    ['unbreakable spaces after keys', yaml.replace(/^([ -]*\w+): /gm, '$1:\u00a0')],
    ['colours', yaml.replace(/^(\w+):/gm, '\u001b[36m$1\u001b[0m:')],
    ['UTF-16 appended to UTF-8', Buffer.concat([Buffer.from(first), utf16(second)])],
    ['UTF-8 appended to UTF-16', Buffer.concat([utf16(`\ufeff${first}`), Buffer.from(second)])],
  ])('with %s gives that result too', async (_, content) => {
    for (const size of [33, Infinity]) expect(await outcomeOf(content, size)).toEqual(clean);
  });

  it('that a mail program wrapped is refused in plain words', async () => {
    const { refusal } = await outcomeOf(yaml.replace('  name: db\n', '  name:\ndb\n'));
    expect(refusal).toMatch(/line \d+: the line does not fit those around it/);
  });
});
