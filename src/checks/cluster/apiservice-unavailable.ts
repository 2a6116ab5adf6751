import { BACKEND_NEEDS, backendOf, describeBackend } from '../../facts/cluster/backend.js';
import { deleteObject } from '../../remedies/changes.js';
import { repairSteps } from '../../remedies/cluster/backend.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { APIService } from '../../resources/kinds/cluster.js';
import { Namespace } from '../../resources/kinds/core.js';
import { isDeleting, nameOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { backendCauses, backendLogs, groupByBackend } from '../../verdicts/cluster/backend.js';
import { defineCheck } from '../check.js';

const COZYSTACK_API = /\.(apps|core|sdn)\.cozystack\.io$/;

export const apiserviceUnavailable = defineCheck({
  id: 'apiservice-unavailable',
  area: 'cluster',
  title: 'An aggregated API is down',
  explanation: {
    detects:
      'An APIService that is backed by a Service and is not Available. It is critical for the groups that cozystack-api serves.',
    why: 'Its kinds cannot be read or written, and while any one API is down no namespace in the cluster can finish deleting. Without cozystack-api the dashboard and all application edits fail; running workloads go on.',
    lookAlikes: 'The first minutes after an install, and APIs that the API server serves itself.',
    remedy: 'Repair the backend. Delete the APIService only when its component was uninstalled and left it behind.',
    never:
      "Do not delete an APIService to free a terminating namespace: the namespace goes, and that API's objects in it are never cleaned up.",
  },
  examines: [need(APIService)],
  consults: BACKEND_NEEDS,
  thresholds: {
    down: { default: '2m', meaning: 'How long it may be unavailable.' },
    install: { default: '10m', meaning: 'How long a new APIService has to come up.' },
  },
  subjects: ({ snapshot }) => snapshot.all(APIService),
  examine(api, { snapshot, age, ago, limits, namespace }) {
    const { name, creationTimestamp } = api.metadata;
    const unavailable = conditionIf(api, 'Available', 'False');
    const backend = unavailable && backendOf(snapshot, api.spec?.service);
    if (!backend || isDeleting(api)) return undefined;
    const since = unavailable.lastTransitionTime;
    if (creationTimestamp && age(creationTimestamp) < limits.install) return undefined;
    const isCozystack = COZYSTACK_API.test(name);
    const remedy = [
      ...repairSteps(backend, snapshot),
      unavailable.reason === 'FailedDiscoveryCheck' &&
        step(
          `Read in full why the API server cannot reach or does not trust the pods of ${nameOf(backend.ref)}.`,
          describe(api),
        ),
      unavailable.reason === 'ServiceNotFound' &&
        !isCozystack &&
        step(`Delete ${nameOf(api)}, which its component left behind.`, deleteObject(api), {
          onlyIf: `the component that served ${name} was uninstalled for good`,
        }),
    ];
    return {
      severity: isCozystack ? 'critical' : 'warning',
      summary: `API ${name} has been unavailable for ${ago(since)}, so ${isCozystack ? 'its kinds cannot be read or changed and ' : ''}no namespace can finish deleting.`,
      since,
      grace: since ? limits.down : undefined,
      logs: unavailable.reason === 'FailedDiscoveryCheck' ? backendLogs(backend) : [],
      evidence: [describeCondition(unavailable), ...describeBackend(backend, snapshot)],
      columns: { api: name, reason: unavailable.reason ?? '', for: ago(since) },
      hurts: isCozystack && namespace ? [Namespace.ref(undefined, namespace)] : [],
      causes: backendCauses(backend, snapshot),
      remedy,
      group: groupByBackend(backend, 'aggregated APIs', remedy),
    };
  },
});
