import { groupOf } from '../resources/object.js';
import type { KubeObject, ObjectRef } from '../resources/object.js';
import { ApiError, hasStatus } from '../sources/live/api-error.js';
import { parseReply } from '../sources/live/client.js';
import type { ApiClient } from '../sources/live/client.js';
import { getOrAdd, present } from '../support/collections.js';

/** An object as the server holds it, not redacted. Only the fields that a change replaces may be shown or stored. */
export interface LiveObject extends KubeObject {
  readonly metadata: KubeObject['metadata'] & { readonly resourceVersion?: string };
}

/** cozystack-api drops the options of a write on the way to the HelmRelease, so its "dry run" would be real. */
export const honoursDryRun = ({ apiVersion }: ObjectRef): boolean =>
  !/^(apps|core|sdn)\.cozystack\.io$/.test(groupOf(apiVersion));

interface WriteOptions {
  readonly dryRun?: boolean;
  readonly subresource?: string;
}

const rootOf = (apiVersion: string) => (groupOf(apiVersion) ? `/apis/${apiVersion}` : `/api/${apiVersion}`);

/** Reads and writes single objects. A write is sent once, and holds for the version that was read. */
export class ClusterObjects {
  readonly #resources = new Map<string, Promise<readonly { name: string; kind: string }[]>>();

  constructor(private readonly client: ApiClient) {}

  /** Undefined if it does not exist. */
  async get(ref: ObjectRef): Promise<LiveObject | undefined> {
    const path = await this.#pathOf(ref);
    return this.client.json<LiveObject>({ path }).catch((error: unknown) => {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    });
  }

  async patch(ref: ObjectRef, { metadata }: LiveObject, patch: object, options: WriteOptions): Promise<void> {
    const { resourceVersion } = metadata;
    const own = (patch as { metadata?: object }).metadata;
    await this.#write(ref, options, 'PATCH', { ...patch, metadata: { ...own, resourceVersion } });
  }

  async delete(ref: ObjectRef, { metadata }: LiveObject, options: WriteOptions): Promise<void> {
    await this.#write(ref, options, 'DELETE', {
      apiVersion: 'v1',
      kind: 'DeleteOptions',
      // As kubectl does. A Job's own default would leave its pods behind.
      propagationPolicy: 'Background',
      preconditions: { uid: metadata.uid, resourceVersion: metadata.resourceVersion },
      // With a body, the server takes no option from the query.
      ...(options.dryRun && { dryRun: ['All'] }),
    });
  }

  async #write(ref: ObjectRef, { dryRun, subresource }: WriteOptions, method: 'PATCH' | 'DELETE', body: object) {
    if (dryRun && !honoursDryRun(ref)) return;
    const isPatch = method === 'PATCH';
    const request = {
      method,
      path: present([await this.#pathOf(ref), subresource]).join('/'),
      query: {
        dryRun: dryRun ? 'All' : undefined,
        ...(isPatch && { fieldManager: 'cozy-doctor', fieldValidation: 'Strict' }),
      },
      body,
      contentType: isPatch ? 'application/merge-patch+json' : 'application/json',
    };
    parseReply(await this.client.text(request, { retry: false }));
  }

  async #pathOf({ apiVersion, kind, namespace, name }: ObjectRef): Promise<string> {
    // A journal is a file, so its targets are not trusted to be what a remedy would name.
    if (/secret/i.test(kind) || !/^([a-z0-9][a-z0-9.-]*\/)?v\w+$/.test(apiVersion) || /^\.*$/.test(name))
      throw new ApiError('status', 'cozy doctor does not touch such an object', { status: 400 });
    const served = (await this.#servedIn(apiVersion)).find((one) => one.kind === kind && !one.name.includes('/'));
    if (!served) throw new ApiError('status', `the server does not serve ${kind} in ${apiVersion}`, { status: 400 });
    const parts = present([namespace && 'namespaces', namespace, served.name, name]);
    return [rootOf(apiVersion), ...parts.map(encodeURIComponent)].join('/');
  }

  #servedIn(apiVersion: string) {
    return getOrAdd(this.#resources, apiVersion, async () => {
      try {
        const reply = await this.client.json<{ resources?: { name: string; kind: string }[] } | null>({
          path: rootOf(apiVersion),
        });
        return reply?.resources ?? [];
      } catch (error) {
        // An earlier step may bring this API back.
        this.#resources.delete(apiVersion);
        throw error;
      }
    });
  }
}
