import type { PostgresCluster } from '../../resources/kinds/postgres.js';
import { annotationOf, isDeleting } from '../../resources/object.js';
import { applicationOf, releaseOf } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { kubectl, placeholder } from '../../support/shell.js';
import { originOf } from '../releases/patches.js';
import { safe } from '../remedy.js';
import type { Step } from '../remedy.js';

export const OPERATOR_NAMESPACE = 'cozy-postgres-operator';

export const isResting = (cluster: PostgresCluster): boolean =>
  isDeleting(cluster) || annotationOf(cluster, 'cnpg.io/hibernation') === 'on';

export const isDiskFull = (cluster: PostgresCluster): boolean => cluster.status?.phase === 'Not enough disk space';

/** The size is changed where it comes from, since Helm undoes an edit of the Cluster. */
export function growDisk(cluster: PostgresCluster, snapshot: Snapshot): Step {
  const current = String(cluster.spec?.storage?.size ?? '');
  const what = `Raise the size of its volumes${current ? ` from ${current}` : ''}`;
  const application = applicationOf(snapshot, cluster);
  if (application?.kind !== 'Postgres') {
    const release = releaseOf(snapshot, cluster);
    return safe(
      `${what}, in ${release ? originOf(release) : 'the values that it is rendered from'}. They cannot shrink again.`,
    );
  }
  const [, amount, unit] = /^(\d+(?:\.\d+)?)([KMGT]i?)$/.exec(current) ?? [];
  const patch = { spec: { size: amount ? `${Number(amount) * 2}${unit}` : placeholder('new size') } };
  return safe(
    `${what}. They cannot shrink again.`,
    kubectl`-n ${application.namespace} patch postgreses.apps.cozystack.io ${application.name} --type=merge -p ${patch}`,
  );
}
