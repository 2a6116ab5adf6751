import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { JSON_SCHEMA, loadAll, YAMLException } from 'js-yaml';
import { getOrAdd, isRecord, present, unique } from '../../support/collections.js';
import { encodingOf } from '../../support/encoding.js';
import { codeOf, DoctorError, fileProblem } from '../../support/errors.js';
import { whyNotYaml } from '../../support/yaml-problem.js';

/** The body of one named cluster, user or context, as the file has it. */
export type Entry = Record<string, unknown>;

export interface MergedConfig {
  currentContext?: string;
  readonly files: string[];
  readonly cluster: Map<string, Entry>;
  readonly user: Map<string, Entry>;
  readonly context: Map<string, Entry>;
  /** The file that defined each entry. */
  readonly fileOf: Map<Entry, string>;
}

const PATH_FIELDS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

export const textOf = (value: unknown): string | undefined =>
  (typeof value === 'string' && value) || typeof value === 'number' ? String(value) : undefined;

const decode = (bytes: Buffer) => new TextDecoder(encodingOf(bytes)).decode(bytes);

/** A pipe, as in `--kubeconfig <(sops -d FILE)`, gives its content only once. */
const piped = new Map<string, Buffer>();
const bytesOf = (file: string) =>
  statSync(file).isFile() ? readFileSync(file) : getOrAdd(piped, file, () => readFileSync(file));

function parse(file: string, required: boolean): Entry | undefined {
  let text = '';
  let content: unknown;
  try {
    text = decode(bytesOf(file));
    content = loadAll(text, null, { schema: JSON_SCHEMA, json: true })[0] ?? {};
  } catch (error) {
    // The parser's own message quotes the file, which holds credentials.
    if (error instanceof YAMLException) {
      const line = (error.mark as YAMLException['mark'] | undefined)?.line;
      const where = line === undefined ? '' : ` at line ${line + 1}`;
      throw new DoctorError(
        `The kubeconfig ${file} is not valid YAML${where}: ${whyNotYaml(error.reason, text)}.`,
        'Repair it, or download it again.',
      );
    }
    if (!required && codeOf(error) === 'ENOENT') return undefined;
    throw new DoctorError(
      `Cannot read the kubeconfig ${file}: ${fileProblem(error)}.`,
      'Check the path in --kubeconfig or KUBECONFIG.',
    );
  }
  if (isRecord(content)) return content;
  throw new DoctorError(`${file} is not a kubeconfig.`, 'If it was copied from a Secret, decode it with base64 -d.');
}

/** Paths in a kubeconfig are relative to that file; so is a plugin's command, if it names a folder. */
function withAbsolutePaths(entry: Entry, folder: string): Entry {
  for (const field of PATH_FIELDS) {
    const path = textOf(entry[field]);
    if (path) entry[field] = resolve(folder, path);
  }
  const { exec } = entry;
  if (isRecord(exec) && typeof exec.command === 'string' && /[/\\]/.test(exec.command))
    exec.command = resolve(folder, exec.command);
  return entry;
}

/** Merges as kubectl does: the first file to set a value or define a name wins, and missing files are skipped. */
export function mergeKubeconfigs(given: string | undefined, env: NodeJS.ProcessEnv): MergedConfig {
  const listed = present(env.KUBECONFIG?.split(delimiter) ?? []);
  const usual = listed.length > 0 ? unique(listed) : [join(env.HOME ?? homedir(), '.kube', 'config')];
  const merged: MergedConfig = {
    files: [],
    cluster: new Map(),
    user: new Map(),
    context: new Map(),
    fileOf: new Map(),
  };
  for (const file of given ? [given] : usual) {
    const content = parse(file, Boolean(given));
    if (!content) continue;
    merged.files.push(file);
    merged.currentContext ??= textOf(content['current-context']);
    for (const section of ['cluster', 'user', 'context'] as const) {
      const entries: unknown = content[`${section}s`];
      for (const named of Array.isArray(entries) ? entries.filter(isRecord) : []) {
        const [name, body] = [textOf(named.name), named[section]];
        if (!name || merged[section].has(name)) continue;
        const entry = withAbsolutePaths(isRecord(body) ? body : {}, dirname(file));
        merged[section].set(name, entry);
        merged.fileOf.set(entry, file);
      }
    }
  }
  return merged;
}
