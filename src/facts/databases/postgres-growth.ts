import { GIB } from '../../resources/bytes.js';
import { ResourceQuota } from '../../resources/kinds/core.js';
import type { PostgresCluster } from '../../resources/kinds/postgres.js';
import { PersistentVolumeClaim, StorageClass } from '../../resources/kinds/storage.js';
import { isDeleting, labelOf } from '../../resources/object.js';
import { parseQuantity } from '../../resources/quantity.js';
import { need } from '../../snapshot/needs.js';
import { ownedBy } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { MEMBER_OF } from './postgres.js';

export const GROWTH_NEEDS = [need(PersistentVolumeClaim), need(StorageClass), need(ResourceQuota)];

export const claimsOf = (cluster: PostgresCluster, snapshot: Snapshot): PersistentVolumeClaim[] =>
  unique([
    ...snapshot.withLabel(PersistentVolumeClaim, cluster.metadata.namespace, MEMBER_OF, cluster.metadata.name),
    ...ownedBy(snapshot, cluster, PersistentVolumeClaim),
  ]);

const requestOf = ({ spec }: PersistentVolumeClaim) => parseQuantity(spec?.resources?.requests?.storage) ?? 0;
const capacityOf = (claim: PersistentVolumeClaim) => parseQuantity(claim.status?.capacity?.storage) ?? requestOf(claim);

/** The claims that ask for more than their volumes hold. */
export const resizingClaimsOf = (cluster: PostgresCluster, snapshot: Snapshot): PersistentVolumeClaim[] =>
  claimsOf(cluster, snapshot).filter((claim) => capacityOf(claim) < requestOf(claim));

/** A quota's limit on storage, and the bytes that it has left. */
export interface Room {
  readonly quota: ResourceQuota;
  readonly resource: string;
  readonly hard: number;
  readonly free: number;
}

function tightestRoom(claims: readonly PersistentVolumeClaim[], snapshot: Snapshot): Room | undefined {
  const classes = unique(claims.flatMap(({ spec }) => spec?.storageClassName ?? []));
  const resources = ['', ...classes.map((name) => `${name}.storageclass.storage.k8s.io/`)].map(
    (prefix) => `${prefix}requests.storage`,
  );
  return snapshot
    .inNamespace(ResourceQuota, claims[0]?.metadata.namespace)
    .flatMap((quota) =>
      resources.flatMap((resource) => {
        const hard = parseQuantity(quota.status?.hard?.[resource] ?? quota.spec?.hard?.[resource]);
        const used = parseQuantity(quota.status?.used?.[resource]) ?? 0;
        return hard === undefined ? [] : { quota, resource, hard, free: hard - used };
      }),
    )
    .sort((a, b) => a.free - b.free)[0];
}

/** Bringing the claims to one size, in bytes. */
export interface Resize {
  readonly size: number;
  /** The claims that do not ask for that size yet. */
  readonly claims: readonly PersistentVolumeClaim[];
  /** The classes of those claims that refuse any resize. */
  readonly fixedClasses: readonly StorageClass[];
  /** The quota that refuses it, and the limit that would not. */
  readonly overQuota?: Room & { readonly needed: number };
}

function resizeTo(size: number, all: readonly PersistentVolumeClaim[], snapshot: Snapshot): Resize {
  const claims = all.filter((claim) => requestOf(claim) < size);
  const added = claims.reduce((sum, claim) => sum + size - requestOf(claim), 0);
  const room = claims.length > 0 ? tightestRoom(claims, snapshot) : undefined;
  return {
    size,
    claims,
    fixedClasses: unique(
      claims.flatMap(({ spec }) => snapshot.get(StorageClass, undefined, spec?.storageClassName) ?? []),
    ).filter(({ allowVolumeExpansion }) => !allowVolumeExpansion),
    overQuota: room && added > room.free ? { ...room, needed: room.hard - room.free + added } : undefined,
  };
}

/** Twice the size, or as many whole GiB as a quota has room for: the database is down, and any room starts it. */
function enlarged(claims: readonly PersistentVolumeClaim[], snapshot: Snapshot): Resize {
  // A driver may round a volume up by a few MiB.
  const size = Math.max(...claims.map(capacityOf));
  const doubled = resizeTo(Math.max(1, Math.round((2 * size) / GIB)) * GIB, claims, snapshot);
  if (!doubled.overQuota) return doubled;
  const requested = claims.reduce((sum, claim) => sum + requestOf(claim), 0);
  const fitting = Math.floor((requested + doubled.overQuota.free) / claims.length / GIB) * GIB;
  const smaller = fitting >= size + GIB ? resizeTo(fitting, claims, snapshot) : undefined;
  return smaller && !smaller.overQuota ? smaller : doubled;
}

export interface Growth extends Resize {
  /** Set when the claims have outgrown the Cluster's size, which may have been a minute ago or a year. */
  readonly further?: Resize;
  /** The Cluster's own size is below `size`, so a new instance would get a smaller volume. */
  readonly isSpecBehind: boolean;
}

/**
 * How the volumes that hold the WAL get more room. A size that the Cluster or a claim already asks for is finished
 * first, so that a second run does not double what the first began. Undefined if no bound claim was read.
 */
export function growthOf(cluster: PostgresCluster, snapshot: Snapshot): Growth | undefined {
  const bound = claimsOf(cluster, snapshot).filter(
    (claim) => claim.status?.phase === 'Bound' && !isDeleting(claim) && capacityOf(claim) > 0,
  );
  const inRole = (role: string) => bound.filter((claim) => (labelOf(claim, 'cnpg.io/pvcRole') ?? 'PG_DATA') === role);
  const hasWalVolumes = inRole('PG_WAL').length > 0;
  const claims = inRole(hasWalVolumes ? 'PG_WAL' : 'PG_DATA');
  if (claims.length === 0) return undefined;

  const declared = parseQuantity((hasWalVolumes ? cluster.spec?.walStorage : cluster.spec?.storage)?.size);
  const asked = Math.max(declared ?? 0, ...claims.map(requestOf));
  const isUnfinished = claims.some((claim) => capacityOf(claim) < asked);
  const hasOutgrown = !isUnfinished && asked > (declared ?? asked);
  const resize = isUnfinished || hasOutgrown ? resizeTo(asked, claims, snapshot) : enlarged(claims, snapshot);
  return {
    ...resize,
    further: hasOutgrown ? enlarged(claims, snapshot) : undefined,
    isSpecBehind: !hasWalVolumes && resize.size > (declared ?? 0),
  };
}
