import { IMPORT_ENDPOINT, isLastApplied, isReadableAnnotation } from '../resources/annotations.js';
import type { Kind } from '../resources/kind.js';
import type { KubeObject } from '../resources/object.js';
import { Field, isToken, TOKEN_PREFIX } from '../resources/shape.js';
import type { Fields, Rule, Shape } from '../resources/shape.js';
import { getOrAdd, isRecord } from '../support/collections.js';
import { hostAndFile } from './credentials/url-paths.js';
import { scrubUrls } from './credentials/urls.js';
import { isSensitiveKey, ownerOf, PLATFORM, RemovedValues } from './removed-values.js';

// In a status, whatever stands below such a key is a value, not a reference to one.
const HOLDS_CREDENTIALS = /(passwords?|credentials?|tokens?|^env|^args|^command)$/i;

type Project = (raw: unknown) => unknown;

function mapEntries(raw: unknown, project: (value: unknown, key: string) => unknown): unknown {
  if (!isRecord(raw)) return undefined;
  const kept: Record<string, unknown> = {};
  for (const key in raw) {
    const value = key === '__proto__' ? undefined : project(raw[key], key);
    if (value !== undefined) kept[key] = value;
  }
  return kept;
}

const mapItems = (raw: unknown, project: Project): unknown =>
  Array.isArray(raw) ? raw.map((item) => project(item)).filter((item) => item !== undefined) : undefined;

/**
 * Reduces raw objects to their kind's shape. Every source passes each object through here, so no
 * output can leak what was dropped. Projecting a projected object changes nothing.
 */
export class Projection {
  readonly removed = new RemovedValues();
  readonly #tokens = new Map<string, string>();
  readonly #compiled = new Map<Kind, Project>();
  #lastToken = 0;
  #owner = PLATFORM;

  /** Undefined when the object has no name, or its kind does not keep it. */
  project(kind: Kind, raw: unknown, apiVersion = kind.apiVersion): KubeObject | undefined {
    if (!isRecord(raw) || !isRecord(raw.metadata)) return undefined;
    const { name, namespace } = raw.metadata;
    if (typeof name !== 'string' || !name || kind.keepsName?.(name) === false) return undefined;
    this.#owner = typeof namespace === 'string' && !kind.clusterScoped ? ownerOf(namespace) : PLATFORM;
    const fields = getOrAdd(this.#compiled, kind, () => this.#compile(kind.shape))(raw) as {
      metadata: { namespace?: string };
    };
    if (kind.clusterScoped) delete fields.metadata.namespace;
    return { apiVersion, kind: kind.kind, ...fields } as KubeObject;
  }

  #compile(shape: Shape): Project {
    if (shape instanceof Field) return this.#compileRule(shape.rule);
    if (!Array.isArray(shape)) return this.#compileObject(shape as Fields, () => undefined);
    const item = this.#compile((shape as readonly [Shape])[0]);
    return (raw) => mapItems(raw, item);
  }

  #compileObject(fields: Fields, rest: (value: unknown, key: string) => unknown): Project {
    const listed = new Map(Object.entries(fields).map(([key, shape]) => [key, this.#compile(shape)]));
    const projectField = (value: unknown, key: string) => (listed.get(key) ?? rest)(value, key);
    return (raw) => mapEntries(raw, projectField);
  }

  #compileRule(rule: Rule): Project {
    switch (rule.is) {
      case 'text':
        return this.#text;
      case 'download':
        return this.#download;
      case 'number':
        return (raw) =>
          Number.isFinite(raw) ? raw : typeof raw === 'string' && /^-?\d{1,15}$/.test(raw) ? Number(raw) : undefined;
      case 'flag':
        return (raw) => (typeof raw === 'boolean' ? raw : undefined);
      case 'scalar':
        return (raw) => (Number.isFinite(raw) ? raw : this.#text(raw));
      case 'verbatim':
        return (raw) => (isRecord(raw) ? raw : undefined);
      case 'omitted':
        return () => undefined;
      case 'annotations':
        return (raw) => mapEntries(raw, this.#annotation);
      case 'object':
        return this.#compileObject(rule.fields, rule.rest === 'kept' ? this.#kept : this.#tokenised);
    }
    const inner = this.#compile(rule.of);
    switch (rule.is) {
      case 'map':
        return (raw) => mapEntries(raw, inner);
      case 'nullable':
        return (raw) => (raw === null ? null : inner(raw));
      case 'reduced':
        return (raw) => inner(rule.reduce(raw));
      case 'freeForm':
        return (raw) => {
          const kept = inner(raw);
          this.removed.addDifference(this.#owner, raw, kept);
          return kept;
        };
    }
  }

  readonly #noteRemoved = (credential: string) => this.removed.addSecret(this.#owner, credential);

  readonly #text = (raw: unknown) => (typeof raw === 'string' ? scrubUrls(raw, this.#noteRemoved) : undefined);

  readonly #download = (raw: unknown) => {
    // Its query may hold spaces too.
    const url = this.#text(raw)?.replace(/[?#].*/s, '');
    if (url === undefined) return undefined;
    const kept = hostAndFile(url);
    if (kept !== url) this.removed.addDownload(this.#owner, url);
    return kept;
  };

  readonly #annotation = (raw: unknown, key: string) => {
    if (typeof raw !== 'string' || isLastApplied(key)) return undefined;
    // The config hash covers these byte for byte.
    if (key.startsWith('release.cozystack.io/')) return raw;
    if (key === IMPORT_ENDPOINT) return this.#download(raw);
    return isReadableAnnotation(key) ? this.#text(raw) : this.#token(raw);
  };

  readonly #kept = (raw: unknown, key = ''): unknown => {
    if (typeof raw === 'string') return isSensitiveKey(key) ? this.#token(raw) : this.#text(raw);
    if (HOLDS_CREDENTIALS.test(key)) return this.#tokenised(raw);
    if (Array.isArray(raw)) return mapItems(raw, (item) => this.#kept(item, key));
    return isRecord(raw) ? mapEntries(raw, this.#kept) : (raw ?? undefined);
  };

  readonly #tokenised = (raw: unknown): unknown => {
    if (typeof raw === 'string') return this.#token(raw);
    if (Array.isArray(raw)) return mapItems(raw, this.#tokenised);
    return isRecord(raw) ? mapEntries(raw, this.#tokenised) : (raw ?? undefined);
  };

  // A counter, not a hash: a password could be guessed from its hash.
  #token(value: string): string {
    if (isToken(value)) this.#lastToken = Math.max(this.#lastToken, Number(value.slice(TOKEN_PREFIX.length)));
    if (value === '' || isToken(value)) return value;
    return getOrAdd(this.#tokens, value, () => `${TOKEN_PREFIX}${++this.#lastToken}`);
  }
}
