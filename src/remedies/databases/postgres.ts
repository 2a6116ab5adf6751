import { originOf } from '../../facts/releases/values-origin.js';
import type { PostgresCluster } from '../../resources/kinds/postgres.js';
import { applicationOf, releaseOf } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { kubectl, placeholder } from '../../support/shell.js';
import { step } from '../step.js';
import type { Step } from '../step.js';

/** The size is changed where it comes from, since Helm undoes an edit of the Cluster. */
export function growDisk(cluster: PostgresCluster, snapshot: Snapshot): Step {
  const current = String(cluster.spec?.storage?.size ?? '');
  const what = `Raise the size of its volumes${current ? ` from ${current}` : ''}`;
  const application = applicationOf(snapshot, cluster);
  if (application?.kind !== 'Postgres') {
    const release = releaseOf(snapshot, cluster);
    return step(
      `${what}, in ${release ? originOf(release) : 'the values that it is rendered from'}. They cannot shrink again.`,
    );
  }
  const [, amount, unit] = /^(\d+(?:\.\d+)?)([KMGT]i?)$/.exec(current) ?? [];
  const patch = { spec: { size: amount ? `${Number(amount) * 2}${unit}` : placeholder('new size') } };
  return step(
    `${what}. They cannot shrink again.`,
    kubectl`-n ${application.namespace} patch postgreses.apps.cozystack.io ${application.name} --type=merge -p ${patch}`,
  );
}
