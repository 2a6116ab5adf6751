import { gunzipSync } from 'node:zlib';
import type { Report } from '../../diagnosis/report.js';
import { render } from '../../output/index.js';
import { ApiError, hasStatus } from '../../sources/live/api-error.js';
import type { ApiClient } from '../../sources/live/client.js';
import { present } from '../../support/collections.js';
import { pack, packReport, ROOM, sizeOf } from './pack.js';
import type { Entry } from './pack.js';
import { Conflict } from './store.js';
import type { Store } from './store.js';

const [STATE, REPORT, TEXT] = ['state.json', 'report.json', 'report.txt'];
const LONGEST_TEXT = 50_000;
const CONFIGMAP_LIMIT = 1024 * 1024;

interface ConfigMap {
  readonly metadata: object;
  readonly data?: Readonly<Record<string, string>>;
  readonly binaryData?: Readonly<Record<string, string>>;
}

function stateIn({ data, binaryData }: ConfigMap): string | undefined {
  const zipped = binaryData?.[`${STATE}.gz`];
  if (zipped === undefined) return data?.[STATE];
  try {
    return gunzipSync(Buffer.from(zipped, 'base64')).toString();
  } catch {
    // There is a state, and it will be found damaged.
    return '';
  }
}

/** Replaces the named files, plain or compressed, and keeps all else. */
function withEntries(configMap: ConfigMap, names: readonly string[], entries: readonly Entry[]): ConfigMap {
  const others = (files = {}) =>
    Object.fromEntries(Object.entries<string>(files).filter(([key]) => !names.includes(key.replace(/\.gz$/, ''))));
  const [data, binaryData] = [others(configMap.data), others(configMap.binaryData)];
  for (const { key, content } of entries) {
    if (typeof content === 'string') data[key] = content;
    else binaryData[key] = content.toString('base64');
  }
  return { ...configMap, data, binaryData };
}

/** Cut at the end of a line, so that no command is cut short. */
async function textOf(report: Report): Promise<Entry> {
  const text = await render(report, 'text');
  const head = text.slice(0, text.lastIndexOf('\n', LONGEST_TEXT) + 1);
  return { key: TEXT, content: text.length > LONGEST_TEXT ? `${head}… Cut here; the JSON report has more.\n` : text };
}

/** The state whole, and as much of the report as fits beside it. */
async function entriesFor(state: Entry, report: Report): Promise<Entry[]> {
  const text = await textOf(report);
  const packed = packReport(REPORT, report, ROOM - sizeOf(state) - sizeOf(text));
  return present([state, packed, packed ? text : { key: TEXT, content: 'The state leaves no room for a report.\n' }]);
}

const isStalled = (error: unknown): error is ApiError =>
  error instanceof ApiError && (error.fault === 'silence' || (error.status ?? 0) >= 500);

const refusal = (verb: string) => (error: unknown) => {
  if (hasStatus(error, 409)) throw new Conflict();
  if (!(error instanceof ApiError)) throw error;
  throw new Error(`cannot ${verb} it: ${error.status === 404 ? (error.said ?? error.message) : error.message}`);
};

/** The latest report and the state. This is the tool's only write to a cluster. */
export class ConfigMapStore implements Store {
  readonly name: string;
  readonly #collection: string;
  readonly #path: string;
  #stored: ConfigMap | undefined;

  constructor(
    private readonly client: ApiClient,
    private readonly ref: { namespace: string; name: string },
  ) {
    this.name = `ConfigMap ${ref.namespace}/${ref.name}`;
    this.#collection = `/api/v1/namespaces/${ref.namespace}/configmaps`;
    this.#path = `${this.#collection}/${ref.name}`;
  }

  async load(): Promise<string | undefined> {
    const read = (query?: Record<string, string>) => this.client.json<ConfigMap>({ path: this.#path, query });
    this.#stored = await read()
      .catch((error: unknown) => {
        // Without etcd the server still answers from its cache. A state from there can never replace a newer one.
        if (!isStalled(error)) throw error;
        return read({ resourceVersion: '0' }).catch(() => Promise.reject(error));
      })
      .catch((error: unknown) => (hasStatus(error, 404) ? undefined : refusal('read')(error)));
    return this.#stored && stateIn(this.#stored);
  }

  async save(stateText: string, report?: Report): Promise<void> {
    const state = pack(STATE, stateText);
    if (sizeOf(state) > CONFIGMAP_LIMIT) throw new Error('the state alone is over 1 MiB when compressed; use --dir');
    const stored = (this.#stored ??= await this.#create());
    const body = report
      ? withEntries(stored, [STATE, REPORT, TEXT], await entriesFor(state, report))
      : withEntries(stored, [STATE], [state]);
    // The body carries the resourceVersion that was read, so the server refuses it if anyone has written since.
    this.#stored = await this.client
      .json<ConfigMap>({ method: 'PUT', path: this.#path, body })
      .catch(refusal('update'));
  }

  async #create(): Promise<ConfigMap> {
    const metadata = { ...this.ref, labels: { 'app.kubernetes.io/managed-by': 'cozy-doctor' } };
    const body = { apiVersion: 'v1', kind: 'ConfigMap', metadata };
    const created = await this.client
      .json<ConfigMap>({ method: 'POST', path: this.#collection, body })
      .catch((error: unknown) => {
        if (!hasStatus(error, 403)) throw error;
        // A Role that names the ConfigMap cannot allow a POST, whose URL has no name. It can allow an apply.
        const apply = { contentType: 'application/apply-patch+yaml', query: { fieldManager: 'cozy-doctor' } };
        return this.client.json<ConfigMap>({ method: 'PATCH', path: this.#path, body, ...apply });
      })
      .catch(refusal('create'));
    if (stateIn(created) !== undefined) throw new Conflict();
    return created;
  }
}
