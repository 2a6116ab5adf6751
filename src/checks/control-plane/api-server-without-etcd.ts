import { talosQuery } from '../../remedies/nodes/talos.js';
import { step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { Node } from '../../resources/kinds/node.js';
import { isControlPlane } from '../../resources/nodes.js';
import type { KubeObject } from '../../resources/object.js';
import { ETCD_LOST } from '../../snapshot/coverage.js';
import { need } from '../../snapshot/needs.js';
import { listOf } from '../../support/words.js';
import { defineCheck } from '../check.js';

/** No object stands for the cluster's own etcd, so it is filed under the name that Kubernetes once gave it. */
const ETCD: KubeObject = { apiVersion: 'v1', kind: 'ComponentStatus', metadata: { name: 'etcd' } };
const MOST_NODES = 5;

export const apiServerWithoutEtcd = defineCheck({
  id: 'api-server-without-etcd',
  area: 'cluster',
  title: 'The API server cannot reach etcd',
  explanation: {
    detects: "The API server's own readiness check fails on etcd, twice in a row.",
    why: 'etcd has lost its quorum, its disk is full or slow, or the member beside this API server is down. The server goes on answering from its cache, so everything looks as it did when etcd was lost.',
    lookAlikes: "One slow probe. A tenant's etcd is another matter, which etcd-unhealthy reports.",
    remedy: 'Ask each control-plane node for the state of its etcd member, and bring back those that are down.',
    never:
      'Do not reset or bootstrap a control-plane node while the quorum is lost: it may hold the last copy of the data.',
  },
  examines: [],
  consults: [need(Node)],
  subjects: ({ snapshot }) => (snapshot.readings.some(({ reason }) => reason === ETCD_LOST) ? [ETCD] : []),
  examine(_, { snapshot }) {
    const nodes = snapshot.all(Node).filter(isControlPlane);
    const names = nodes.map(({ metadata }) => metadata.name);
    return {
      severity: 'critical',
      summary: 'The API server cannot reach etcd, so nothing can be changed through it and what it shows may be old.',
      evidence: [
        'Its readiness check (/readyz) fails on etcd.',
        names.length > 0 && `The control-plane nodes are ${listOf(names)}.`,
      ],
      remedy: [
        ...nodes
          .slice(0, MOST_NODES)
          .map((node) =>
            step(
              `See whether etcd runs on node ${node.metadata.name}, and why not.`,
              talosQuery(snapshot, node.metadata.name)`service etcd`,
            ),
          ),
        step('Bring back the etcd members that are down, until more than half of them run.'),
        step('Wait until the API server reaches etcd again.', untilResolved(10)),
      ],
    };
  },
});
