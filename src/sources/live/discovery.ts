import type { Kind } from '../../resources/kind.js';
import { getOrAdd, present, unique } from '../../support/collections.js';
import { ApiError, hasStatus } from './api-error.js';
import { parseReply } from './client.js';
import type { ApiClient } from './client.js';
import { textSink } from './sink.js';
import type { Sink } from './sink.js';

const AGGREGATED = ['v2', 'v2beta1'].map(
  (v) => `application/json;g=apidiscovery.k8s.io;v=${v};as=APIGroupDiscoveryList`,
);

interface GroupsReply {
  readonly items?: readonly {
    readonly metadata?: { readonly name?: string };
    readonly versions?: readonly { version: string; freshness?: string; resources?: { resource: string }[] }[];
  }[];
  readonly groups?: readonly {
    name: string;
    preferredVersion?: { version: string };
    versions?: { version: string }[];
  }[];
}

/** The last list of groups. A later read asks only whether it has changed. */
export interface DiscoveryMemory {
  reply?: GroupsReply | null;
  tag?: string;
}

interface ServedVersion {
  readonly apiVersion: string;
  /** Plural names. Unset when the server must be asked for them. */
  readonly resources?: readonly string[];
  /** The server could not reach what serves this version, so `resources` may lack some. */
  readonly stale?: boolean;
}

export type Served =
  /** `guessed` when discovery failed, so that a 404 proves nothing. */
  { readonly state: 'served'; readonly apiVersion: string; readonly guessed?: ApiError } | { readonly state: 'absent' };

const isList = <T>(value: readonly T[] | undefined): value is readonly T[] => Array.isArray(value);

/** Each group's versions, the preferred one first. */
function versionsByGroup(reply: GroupsReply | null): Map<string, ServedVersion[]> {
  if (isList(reply?.groups))
    return new Map(
      reply.groups.map(({ name, preferredVersion, versions }) => {
        const names = unique(present([preferredVersion, ...(versions ?? [])]).map(({ version }) => version));
        return [name, names.map((version) => ({ apiVersion: `${name}/${version}` }))];
      }),
    );
  if (!isList(reply?.items)) throw new ApiError('garbled', 'the reply is not a list of API groups');
  return new Map(
    reply.items.map(({ metadata: { name = '' } = {}, versions }) => [
      name,
      (versions ?? []).map(({ version, freshness, resources }) => ({
        apiVersion: `${name}/${version}`,
        resources: (resources ?? []).map(({ resource }) => resource),
        stale: freshness === 'Stale',
      })),
    ]),
  );
}

const orFailure = <T>(work: Promise<T>): Promise<T | ApiError> =>
  work.catch((error: unknown) => {
    if (error instanceof ApiError) return error;
    throw error;
  });

/** Tells in which version a kind is served. It asks only about the groups of those kinds, and once. */
export class Discovery {
  #groups?: Promise<Map<string, ServedVersion[]> | ApiError>;
  readonly #resources = new Map<string, Promise<readonly string[] | ApiError>>();

  constructor(
    private readonly client: ApiClient,
    /** What must be settled before the server is asked. */
    private readonly after?: Promise<unknown>,
    private readonly memory: DiscoveryMemory = {},
  ) {}

  groups(): Promise<Map<string, ServedVersion[]> | ApiError> {
    const ask = () => this.#askForGroups();
    return (this.#groups ??= orFailure(Promise.resolve(this.after).then(ask).then(versionsByGroup)));
  }

  async find(kind: Kind): Promise<Served> {
    const declared = { state: 'served', apiVersion: kind.apiVersion } as const;
    if (!kind.group) return declared;
    const groups = await this.groups();
    if (groups instanceof ApiError) return { ...declared, guessed: groups };
    const versions = groups.get(kind.group) ?? [];
    const isDeclared = ({ apiVersion }: ServedVersion) => apiVersion === kind.apiVersion;
    let doubt: Served | undefined;
    for (const { apiVersion, stale, ...version } of unique([...versions.filter(isDeclared), ...versions])) {
      const resources = version.resources ?? (await this.#resourcesOf(apiVersion));
      if (resources instanceof ApiError) doubt ??= { state: 'served', apiVersion, guessed: resources };
      else if (resources.includes(kind.plural)) return { state: 'served', apiVersion };
      else if (stale) doubt ??= { state: 'served', apiVersion, guessed: new ApiError('status', 'it is unavailable') };
    }
    return doubt ?? { state: 'absent' };
  }

  async #askForGroups(): Promise<GroupsReply | null> {
    const { memory } = this;
    const accept = [...AGGREGATED, 'application/json'].join(',');
    const remembering = (): Sink<GroupsReply | null> => {
      const text = textSink();
      let tag: string | undefined;
      const end = () => Object.assign(memory, { reply: parseReply(text.end()) as GroupsReply | null, tag }).reply;
      return { ...text, open: ({ etag }) => void (tag = etag), end };
    };
    try {
      return await this.client.stream({ path: '/apis', accept, unlessTagged: memory.tag }, remembering);
    } catch (error) {
      if (hasStatus(error, 304) && memory.reply) return memory.reply;
      throw error;
    }
  }

  #resourcesOf(apiVersion: string): Promise<readonly string[] | ApiError> {
    const ask = async () => {
      try {
        const reply = await this.client.json<{ resources?: { name: string }[] } | null>({
          path: `/apis/${apiVersion}`,
        });
        if (!Array.isArray(reply?.resources)) throw new ApiError('garbled', 'the reply is not a list of resources');
        return reply.resources.map(({ name }) => name);
      } catch (error) {
        throw hasStatus(error, 404) ? new ApiError('status', 'it was removed during the run') : error;
      }
    };
    return getOrAdd(this.#resources, apiVersion, () => orFailure(ask()));
  }
}
