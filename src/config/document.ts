import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { FAILSAFE_SCHEMA, loadAll, Type, YAMLException } from 'js-yaml';
import { encodingOf } from '../support/encoding.js';
import { DoctorError, fileProblem } from '../support/errors.js';
import { whyNotYaml } from '../support/yaml-problem.js';

const LARGEST = 1024 * 1024;
const FENCE = /^(?:```|~~~)\w*[ \t]*$/gm;
const JSON_COMMENT = /^[ \t]*\/\/.*/gm;

// Scalars stay as they were typed, so that `007`, `no` and `2026-02-30` are not turned into something else.
const AS_TYPED = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type('tag:yaml.org,2002:null', {
      kind: 'scalar',
      resolve: (text) => text === null || text === '~' || text === 'null',
      construct: () => null,
    }),
    new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' }),
  ],
});

async function readBytes(path: string): Promise<Buffer> {
  const bytes = await buffer(createReadStream(path, { end: LARGEST })).catch((error: unknown) => {
    throw new DoctorError(`Cannot read ${path}: ${fileProblem(error)}.`, 'Pass --config a YAML or JSON file.');
  });
  if (bytes.length <= LARGEST) return bytes;
  throw new DoctorError(`${path} is larger than 1 MiB, too large for a configuration.`, 'Is it a dump? Use --from.');
}

function decode(bytes: Buffer): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

function parse(text: string, path: string): unknown[] {
  try {
    return loadAll(text, null, { schema: AS_TYPED });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new DoctorError(
      `${path}, line ${error.mark.line + 1}: ${whyNotYaml(error.reason, text)}.`,
      error.reason.includes('alias')
        ? "Quote a pattern that begins with a star: '*-test'."
        : 'It must be YAML or JSON.',
    );
  }
}

/** The one YAML or JSON document in a file, with every scalar as a string. Undefined for an empty file. */
export async function readDocument(path: string): Promise<unknown> {
  // Text copied from a web page or a chat often has no-break spaces and fences.
  const pasted = decode(await readBytes(path))
    .replaceAll('\u00a0', ' ')
    .replace(FENCE, '');
  const text = /^\s*(?:\{|\/\/)/.test(pasted) ? pasted.replace(JSON_COMMENT, '') : pasted;
  const documents = parse(text, path).filter((document) => document !== null && document !== undefined);
  if (documents.length <= 1) return documents[0];
  throw new DoctorError(`${path} holds ${documents.length} YAML documents.`, 'Merge them, and remove the --- between.');
}
