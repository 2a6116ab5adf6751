import type { Backend } from '../../facts/cluster/backend.js';
import { containerLog } from '../../facts/pods/container-log.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import type { Step } from '../../remedies/step.js';
import { keyOf, nameOf } from '../../resources/object.js';
import type { LogRequest } from '../../snapshot/evidence-requests.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { fallenNodeLink } from '../nodes/fallen-node.js';
import { findingsOn } from '../verdict.js';
import type { Group, Link } from '../verdict.js';

/** The findings that explain why a backend does not answer. */
export const backendCauses = ({ ref, workloads, pods }: Backend, snapshot: Snapshot): Maybe<Link>[] => [
  findingsOn(ref, 'service-unreachable'),
  ...[...workloads, ...pods].map((object) => findingsOn(object, 'pods-failing', 'pod-network-failed')),
  ...pods.map((pod) => fallenNodeLink(snapshot, pod.spec?.nodeName)),
];

/** Findings that one repair of a backend settles. */
export const groupByBackend = (backend: Backend, what: string, remedy: readonly Maybe<Step>[]): Group => ({
  key: `${what} behind ${keyOf(backend.ref)}`,
  describe: (members) => ({
    title: `${members.length} ${what} behind ${nameOf(backend.ref)} are failing.`,
    remedy,
  }),
});

/** What a backend that runs says when it fails a call. */
export const backendLogs = ({ pods }: Backend): Maybe<LogRequest>[] => [containerLog(unreadyOf(pods)[0] ?? pods[0])];
