import { getOrAdd } from '../support/collections.js';
import { pluralOf } from './foreign-kinds.js';
import { describeKind } from './kind.js';
import type { Kind } from './kind.js';
import { RELEASE_VALUES } from './kinds/values.js';
import { CONDITION, groupOf } from './object.js';
import type { KubeObject, ObjectRef } from './object.js';
import { text } from './shape.js';
import type { Infer } from './shape.js';

export const APPS_GROUP = 'apps.cozystack.io';
export const APPS_VERSION = `${APPS_GROUP}/v1alpha1`;

// The spec is the release's values, passwords included. Of the release's conditions, Ready and Released are passed on.
const FIELDS = { spec: RELEASE_VALUES, status: { conditions: [CONDITION], version: text } } as const;

/** A HelmRelease as cozystack-api shows it to a tenant. */
export type TenantApplication = KubeObject & Infer<typeof FIELDS>;

type Type = Pick<ObjectRef, 'apiVersion' | 'kind'>;

export const isApplicationType = ({ apiVersion }: Type): boolean => groupOf(apiVersion) === APPS_GROUP;
export const isApplicationKindId = (id: string): boolean => id.endsWith(`.${APPS_GROUP}`);

const known = new Map<string, Kind<TenantApplication>>();

/** Each ApplicationDefinition adds a kind to the group, so they are learnt of at run time. */
export function applicationKind(type: Type, plural?: string): Kind<TenantApplication> | undefined {
  const { apiVersion, kind } = type;
  if (!isApplicationType(type) || !/^[A-Z][A-Za-z0-9]*$/.test(kind) || /secret/i.test(kind)) return undefined;
  return getOrAdd(known, `${apiVersion} ${kind} ${plural}`, () =>
    describeKind({ apiVersion, kind, plural: plural ?? pluralOf(kind), fields: FIELDS }),
  );
}

const TENANT_MODULES = new Set(['BootBox', 'Etcd', 'ExternalDNS', 'Info', 'Ingress', 'Monitoring', 'SeaweedFS']);
const HYPHENATED: Readonly<Record<string, string>> = {
  HTTPCache: 'http-cache',
  KubernetesNodes: 'kubernetes-nodes',
  TCPBalancer: 'tcp-balancer',
  VMDisk: 'vm-disk',
  VMInstance: 'vm-instance',
};

/** By the prefixes of Cozystack's own definitions, which a tenant may not read. */
export const releaseNameOf = ({ kind, metadata: { name } }: KubeObject): string =>
  TENANT_MODULES.has(kind) ? name : `${HYPHENATED[kind] ?? kind.toLowerCase()}-${name}`;
