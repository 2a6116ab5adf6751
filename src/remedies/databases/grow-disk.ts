import { growthOf, resizingClaimsOf } from '../../facts/databases/postgres-growth.js';
import type { Resize } from '../../facts/databases/postgres-growth.js';
import { MEMBER_OF } from '../../facts/databases/postgres.js';
import { applicationOrigin } from '../../facts/releases/values-origin.js';
import { formatSize } from '../../resources/bytes.js';
import type { PostgresCluster } from '../../resources/kinds/postgres.js';
import { pathOf } from '../../resources/object.js';
import { applicationOf } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { placeholder } from '../../support/shell.js';
import { mergePatch } from '../changes.js';
import { describe, list } from '../reads.js';
import { setValues } from '../releases/values.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilCondition } from '../waits.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';

const requesting = (storage: string) => ({ spec: { resources: { requests: { storage } } } });

/** The value that sizes a Cluster, by the kind of its application. Keycloak's chart has none. */
function sizeValues(kind: string, cluster: string, size: string): Record<string, unknown> | undefined {
  if (kind === 'Postgres') return { size };
  if (kind === 'Harbor') return { database: { size } };
  if (kind === 'SeaweedFS') return { db: { size } };
  if (kind !== 'Monitoring') return undefined;
  return cluster === 'alerta-db' ? { alerta: { storage: size } } : { grafana: { db: { size } } };
}

function growClaims(cluster: PostgresCluster, resize: Resize, onlyIf?: string): Step[] {
  const { claims, fixedClasses, overQuota } = resize;
  const size = formatSize(resize.size);
  return present([
    overQuota &&
      step(
        `Raise ${overQuota.resource} of ResourceQuota ${pathOf(overQuota.quota)} from ${formatSize(overQuota.hard)} to at least ${formatSize(overQuota.needed)}, or the larger claims are refused. A tenant's quota is set by resourceQuotas.storage of its Tenant.`,
        undefined,
        { onlyIf },
      ),
    ...fixedClasses.map((fixed) =>
      step(
        `Allow StorageClass ${fixed.metadata.name} to expand volumes, which it refuses now. With a driver that cannot, restore a backup into a larger application instead.`,
        mergePatch(fixed, { allowVolumeExpansion: true }),
        { onlyIf: `the driver ${fixed.provisioner ?? 'of that class'} can expand volumes` },
      ),
    ),
    claims.length > 0 &&
      step(
        `Grow the claims of Postgres ${pathOf(cluster)} to ${size}; the operator resizes nothing while the disk is full. They cannot shrink again.`,
        mergePatch(claims, requesting(size)),
        { onlyIf, standsAlone: !overQuota && fixedClasses.length === 0 },
      ),
  ]);
}

function growUnreadClaims(cluster: PostgresCluster): Step[] {
  const { namespace, name } = cluster.metadata;
  const claim = PersistentVolumeClaim.ref(namespace, cluster.status?.currentPrimary ?? placeholder('claim'));
  return [
    step(
      `Read the size of the claims of Postgres ${pathOf(cluster)}.`,
      list('pvc', namespace)`-l ${MEMBER_OF}=${name}`,
    ),
    step(
      `Grow claim ${claim.name}, and the other claims of Postgres ${pathOf(cluster)} alike. Then raise the application's size to match. They cannot shrink again.`,
      mergePatch(claim, requesting(placeholder('new size'))),
    ),
  ];
}

function matchSize(cluster: PostgresCluster, size: string, snapshot: Snapshot): Step | undefined {
  const application = applicationOf(snapshot, cluster);
  const values = application && sizeValues(application.kind, cluster.metadata.name, size);
  return (
    values &&
    disruptive(
      `Set the database size of ${application.kind} ${application.name} to ${size} too, so that a new instance gets as much. This starts a Helm upgrade.`,
      setValues(applicationOrigin(application), values),
    )
  );
}

/**
 * The application's size is raised last: until then, claims that are larger than it tell a second run that they have
 * been grown. No pod is deleted, since the operator would then fail over from the full primary.
 */
export function growDisk(cluster: PostgresCluster, snapshot: Snapshot): Step[] {
  const growth = growthOf(cluster, snapshot);
  if (!growth) return growUnreadClaims(cluster);
  const { further, isSpecBehind } = growth;
  const resizing = resizingClaimsOf(cluster, snapshot);
  const size = formatSize(growth.size);
  return present([
    ...growClaims(cluster, growth),
    resizing[0] &&
      step(`See how far the resize of claim ${resizing[0].metadata.name} has come.`, describe(resizing[0])),
    ...(further ? growClaims(cluster, further, `the claims have held ${size} for over five minutes`) : []),
    step(
      `Wait for Postgres ${pathOf(cluster)} to start on the larger volumes; its instances retry within five minutes.`,
      untilCondition(cluster, 'Ready', 10),
    ),
    isSpecBehind && !further && matchSize(cluster, size, snapshot),
  ]);
}
