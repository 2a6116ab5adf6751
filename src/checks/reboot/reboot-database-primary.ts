import { MEMBER_OF } from '../../facts/databases/postgres.js';
import { primariesOn, PRIMARY_NEEDS } from '../../facts/databases/primaries.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { doubtOrphans, rebootCheck } from '../reboot-check.js';

export const rebootDatabasePrimary = rebootCheck({
  id: 'reboot-database-primary',
  title: 'No replica would take over from a primary',
  explanation: {
    detects:
      'A Postgres primary on the node, unless every replica is Ready and on, or free to move to, another open node, which is when CloudNativePG switches over. A MariaDB or Redis primary with no Ready replica on another node.',
    why: "The database takes no writes until its primary runs again. Postgres also holds the drain, with its primary's disruption budget.",
    lookAlikes: 'A primary that can hand over is a notice: its clients must reconnect.',
    remedy: 'Repair or add replicas first, or agree an outage.',
    never: 'Do not promote a replica that is behind: the writes that it lacks are lost.',
  },
  reads: PRIMARY_NEEDS,
  together: (size, node, isExpected) =>
    isExpected
      ? `${size} databases change their primary`
      : `${size} databases have a primary on node ${node} that cannot hand over`,
  find(node, context) {
    const { snapshot } = context;
    doubtOrphans(node, context, PostgresCluster, MEMBER_OF);
    return primariesOn(node, context).map(({ pod, database, name, isAlone, obstacle }) => {
      const { namespace } = pod.metadata;
      if (!snapshot.knowsAll(Pod, { namespace })) return undefined;
      const common = { resource: database, covers: [pod] };
      if (!obstacle)
        return {
          ...common,
          severity: 'info',
          summary: `${name} changes its primary, so its clients must reconnect.`,
          remedy: [],
        };
      const advice = isAlone
        ? step(`Raise the replicas of ${name} to 2 in its application's values, or agree an outage with its owner.`)
        : step(
            `Get every replica of ${name} Ready on another node than ${node.metadata.name}.`,
            list('pods', namespace)`-o wide`,
          );
      return {
        ...common,
        severity: 'warning',
        summary: `${name} has its primary on node ${node.metadata.name} and cannot hand over: ${obstacle}.`,
        remedy: [advice],
      };
    });
  },
});
