import {
  danglingReferencesOf,
  ENTRANCE_NEEDS,
  entrancesIn,
  isShippedDangling,
  isWorkload,
} from '../../facts/network/references.js';
import type { DanglingReference } from '../../facts/network/references.js';
import { isMonitoringAlias, referenceSteps, ROOT_MONITORING } from '../../remedies/network/references.js';
import { conditionIf } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Service } from '../../resources/kinds/network.js';
import { Deployment, StatefulSet } from '../../resources/kinds/workloads.js';
import { isDeleting, nameOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { labelledFor, releaseOf } from '../../snapshot/relations.js';
import { count, listOf } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Group, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

function sentenceOf({ from, to, port, at, service }: DanglingReference): string {
  const target = service
    ? `port ${port} of ${nameOf(to)}, which has no such port`
    : `${nameOf(to)}, which does not exist`;
  if (Service.is(from)) return `${nameOf(from)} is an alias of ${target}.`;
  return isWorkload(from)
    ? `${nameOf(from)} has in ${at} the address of ${target}.`
    : `${nameOf(from)} sends requests${at ? ` for ${at}` : ''} to ${target}.`;
}

const portsOffered = (service: Service) =>
  `${nameOf(service)} has ${listOf((service.spec?.ports ?? []).map(({ name, port }) => `${port}${name ? ` (${name})` : ''}`)) || 'no port'}.`;

const monitoringGroup = (remedy: Verdict['remedy']): Group => ({
  key: 'aliases of the root monitoring',
  describe: ({ length }) => ({
    title: `${count(length, 'alias', 'aliases')} in cozy-monitoring lead to Services that do not exist, so what the platform's agents send there is lost.`,
    remedy,
  }),
});

export const serviceMissing = defineCheck({
  id: 'service-missing',
  area: 'cluster',
  title: 'A route or alias names a missing Service',
  explanation: {
    detects:
      "An Ingress, a Gateway API route or an ExternalName alias that names a Service, or a port of one, that does not exist. Also a workload's host:port variable that misses a Service's name or port by a slip.",
    why: "Nothing checks these names, so everything reads Ready while requests get 503 or no such host. The platform's log and metrics agents write through such aliases, and drop what they cannot deliver.",
    lookAlikes:
      "A release that is still installing, names outside the cluster, a backend of weight zero, a namespace that was not read, and the address of an optional part that is not installed. The platform's own vm-exportproxy, which is shipped with a wrong name, is a note.",
    remedy:
      'Restore the Service, or correct the name or port where the object comes from. For the aliases in cozy-monitoring, turn on monitoring in the root Tenant.',
    never: 'Do not create an empty Service of that name: the finding goes, and the requests still fail.',
  },
  examines: [need(Service), ...ENTRANCE_NEEDS],
  consults: [need(HelmRelease), need(Deployment), need(StatefulSet)],
  thresholds: { missing: { default: '5m', meaning: 'How long a new object may name a Service that is yet to come.' } },
  subjects: ({ snapshot }) => [
    ...snapshot.all(Service),
    ...entrancesIn(snapshot),
    ...snapshot.all(Deployment),
    ...snapshot.all(StatefulSet),
  ],
  examine(object, context) {
    const { snapshot, age, limits } = context;
    const [first, ...more] = isDeleting(object) ? [] : danglingReferencesOf(snapshot, object);
    if (!first) return undefined;
    const isMonitoring = isMonitoringAlias(first);
    const release = isMonitoring
      ? snapshot.get(HelmRelease, ROOT_MONITORING.namespace, ROOT_MONITORING.name)
      : releaseOf(snapshot, object);
    const isInstalling = conditionIf(release, 'Ready', 'Unknown') && !release?.status?.failures;
    if (isInstalling || (release && isDeleting(release))) return undefined;
    // A Service may have gone long after the object was made, so only a young object dates the fault.
    const since =
      age(object.metadata.creationTimestamp) < limits.missing ? object.metadata.creationTimestamp : undefined;
    const remedy = referenceSteps(first, context);
    const makers = release
      ? labelledFor(snapshot, release).filter((one) => one !== object && one.metadata.name === first.to.name)
      : [];
    return {
      severity: isShippedDangling(object) ? 'info' : 'warning',
      summary: sentenceOf(first),
      since,
      grace: since ? limits.missing : undefined,
      evidence: [
        first.service && portsOffered(first.service),
        first.similar && `The nearest name is that of Service ${first.similar}.`,
        isMonitoring &&
          `The platform's agents write ${first.to.name.startsWith('vl') ? 'logs' : 'metrics'} to this alias, and lose them.`,
        isShippedDangling(object) && 'Cozystack ships it so. Only the download of VM exports from outside is affected.',
        ...more.map(sentenceOf),
      ],
      causes: first.service
        ? []
        : [
            findingsOn(release, 'release-failed', 'release-timeout', 'release-blocked'),
            ...makers.map((one) => findingsOn(one)),
          ],
      symptoms: [isWorkload(object) && findingsOn(object, 'pods-failing')],
      remedy,
      group: isMonitoring ? monitoringGroup(remedy) : undefined,
    };
  },
});
