import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getOrAdd } from '../../../src/support/collections.js';
import { crdOf } from './crds.js';
import { send, until } from './http.js';
import type { ServerInfo } from './server.js';

// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Raw = Record<string, any>;

interface Resource {
  /** The URL of the list across namespaces. */
  path: string;
  /** Where etcd keeps the objects. */
  prefix: string;
  namespaced: boolean;
}

const BUILT_IN =
  /^(v1|[a-z]+\/.*|(rbac\.authorization|storage|networking|coordination|discovery|scheduling|node|certificates|admissionregistration|flowcontrol\.apiserver|resource)\.k8s\.io\/.*)$/;
const STORED_AS: Raw = {
  nodes: 'minions',
  services: 'services/specs',
  endpoints: 'services/endpoints',
  ingresses: 'ingress',
};
const MAKES_THE_SERVER_CALL_OUT = /^APIService$|WebhookConfiguration$/;
const SERVER_STATE = /^\/registry\/(apiextensions|apiregistration|ranges|masterleases|leases\/kube-system\/apiserver)/;

const base64 = (text: string) => Buffer.from(text).toString('base64');
const rootOf = (apiVersion: string) => (apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`);

/** Writes objects straight into etcd, so that uid, generation, timestamps and status are served as given. */
export class Store {
  readonly #resources = new Map<string, Resource>();

  constructor(readonly info: ServerInfo) {}

  /** A request as the administrator. */
  async api(method: string, path: string, body?: object): Promise<{ status: number; body: Raw }> {
    const { url, ca, tokens } = this.info;
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${tokens.admin}`, 'content-type': type };
    const { status, text } = await send(url + path, { method, ca, headers }, body);
    return { status, body: text.startsWith('{') ? JSON.parse(text) : { text } };
  }

  /** Defines the kinds that the server does not serve yet. */
  async define(kinds: Parameters<typeof crdOf>[0][]): Promise<void> {
    const lacking = [];
    for (const kind of kinds) {
      if (await this.#find(kind)) continue;
      const { status, body } = await this.api(
        'POST',
        '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
        crdOf(kind),
      );
      if (status !== 201) throw new Error(`Cannot define ${kind.kind}: ${body.message}`);
      lacking.push(kind);
    }
    await Promise.all(
      lacking.map(async (kind) => {
        const resource = await until(`${kind.kind} to be served`, () => this.#find(kind));
        await until(`${kind.kind} to be cached`, () => this.#cachedRevision(resource));
      }),
    );
  }

  /** Stores objects, with their namespaces and a definition for each unknown kind, and waits until they are served. */
  async load(objects: Raw[]): Promise<void> {
    const namespaces = [...new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))];
    const existing = new Set(await this.keys('/registry/namespaces/'));
    const missing = namespaces
      .filter((name) => !existing.has(`/registry/namespaces/${name}`))
      .map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name }, status: { phase: 'Active' } }));
    const values = new Map<Resource, Map<string, string>>();
    for (const object of [...missing, ...objects] as Raw[]) {
      const { apiVersion, kind } = object;
      if (MAKES_THE_SERVER_CALL_OUT.test(kind)) continue;
      const metadata = { uid: randomUUID(), creationTimestamp: '2026-01-01T00:00:00Z', ...object.metadata };
      delete metadata.resourceVersion;
      const names = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, clusterScoped: !metadata.namespace };
      const resource =
        (await this.#find(names)) ?? (await this.define([names]).then(() => until(kind, () => this.#find(names))));
      const key = [resource.prefix, resource.namespaced && metadata.namespace, metadata.name].filter(Boolean).join('/');
      getOrAdd(values, resource, () => new Map()).set(key, JSON.stringify({ ...object, metadata }));
    }
    for (const [resource, byKey] of values) {
      const puts = [...byKey].map(([key, value]) => ({ requestPut: { key: base64(key), value: base64(value) } }));
      await this.#commit(puts, resource);
    }
  }

  /** Removes every object made since the server was ready, however it was made. Definitions of kinds stay. */
  async reset(): Promise<void> {
    const original = new Set(JSON.parse(readFileSync(join(this.info.folder, 'original-keys.json'), 'utf8')));
    const added = (await this.keys()).filter((key) => !original.has(key) && !SERVER_STATE.test(key));
    const resourceOf = (key: string) =>
      [...this.#resources.values()].find(({ prefix }) => key.startsWith(`${prefix}/`));
    if (!added.every(resourceOf)) await this.#discoverAll();
    const byResource = new Map<Resource | undefined, object[]>();
    for (const key of added) {
      getOrAdd(byResource, resourceOf(key), () => []).push({ requestDeleteRange: { key: base64(key) } });
    }
    for (const [resource, deletions] of byResource) await this.#commit(deletions, resource);
  }

  /** After a definition was deleted. */
  forget(): void {
    this.#resources.clear();
  }

  async keys(prefix = '/registry/'): Promise<string[]> {
    const range = { key: base64(prefix), range_end: base64(`${prefix.slice(0, -1)}0`), keys_only: true };
    const { kvs = [] } = await this.#etcd('range', range);
    return kvs.map(({ key }: Raw) => Buffer.from(key, 'base64').toString());
  }

  async #commit(operations: object[], resource: Resource | undefined): Promise<void> {
    let revision = 0;
    for (let at = 0; at < operations.length; at += 50)
      revision = Number((await this.#etcd('txn', { success: operations.slice(at, at + 50) })).header.revision);
    // Events have no cache.
    if (!resource || resource.prefix === '/registry/events') return;
    await until(`the cache of ${resource.path}`, async () => (await this.#cachedRevision(resource)) >= revision);
  }

  async #cachedRevision({ path }: Resource): Promise<number> {
    const { body } = await this.api('GET', `${path}?resourceVersion=0&fieldSelector=metadata.name=none`);
    return Number(body.metadata?.resourceVersion ?? 0);
  }

  async #etcd(verb: string, request: object): Promise<Raw> {
    const { status, text } = await send(`${this.info.etcd}/v3/kv/${verb}`, { method: 'POST' }, request);
    if (status !== 200) throw new Error(`etcd: ${text}`);
    return JSON.parse(text);
  }

  async #find({ apiVersion, kind }: { apiVersion: string; kind: string }): Promise<Resource | undefined> {
    if (!this.#resources.has(`${apiVersion} ${kind}`)) await this.#discover(apiVersion);
    return this.#resources.get(`${apiVersion} ${kind}`);
  }

  async #discoverAll(): Promise<void> {
    const { body } = await this.api('GET', '/apis');
    const versions = body.groups.map((group: Raw) => group.preferredVersion.groupVersion);
    for (const apiVersion of ['v1', ...versions]) await this.#discover(apiVersion);
  }

  async #discover(apiVersion: string): Promise<void> {
    const { body } = await this.api('GET', rootOf(apiVersion));
    for (const { name, namespaced, kind } of body.resources ?? []) {
      if (name.includes('/') || this.#resources.has(`${apiVersion} ${kind}`)) continue;
      const stored = BUILT_IN.test(apiVersion) ? (STORED_AS[name] ?? name) : `${apiVersion.split('/')[0]}/${name}`;
      const resource = { path: `${rootOf(apiVersion)}/${name}`, prefix: `/registry/${stored}`, namespaced };
      this.#resources.set(`${apiVersion} ${kind}`, resource);
    }
  }
}
