import { OPERATOR, outageOf, SYSTEM_DEPLOYMENTS } from '../../facts/platform/components.js';
import { installedBy } from '../../facts/platform/packages.js';
import { label } from '../../remedies/changes.js';
import { logsOf } from '../../remedies/platform/components.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { Event, Namespace } from '../../resources/kinds/core.js';
import { Package, PackageSource } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { isDeleting, labelOf, refOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import { failureOf } from '../../resources/release-state.js';
import { lastSeen, WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, unique } from '../../support/collections.js';
import { earliest } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { FAILING_RELEASE } from '../../verdicts/platform/components.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Group } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const REFUSAL = 'violates PodSecurity';

const privilegedIn = derived((snapshot) =>
  groupBy(
    snapshot
      .all(Package)
      .filter((owner) => !isDeleting(owner))
      .flatMap((owner) => installedBy(snapshot, owner).map((installed) => ({ ...installed, owner }))),
    ({ privileged, namespace }) => (privileged ? namespace : undefined),
  ),
);

function refusalsIn(snapshot: Snapshot, namespace: string): { event: Event; workload: ObjectRef }[] {
  return snapshot.inNamespace(Event, namespace).flatMap((event) => {
    const { apiVersion = 'apps/v1', kind, name } = event.involvedObject ?? {};
    const isRefusal = event.reason === 'FailedCreate' && event.message?.includes(REFUSAL);
    return isRefusal && kind && name ? { event, workload: { apiVersion, kind, namespace, name } } : [];
  });
}

const relabel = (namespaces: readonly string[]) => [
  step(
    `Label ${namespaces.length > 1 ? 'namespaces' : 'namespace'} ${listOf(namespaces, 3)} privileged, as the package declares.`,
    label(
      namespaces.map((name) => Namespace.ref(undefined, name)),
      { [ENFORCE]: 'privileged' },
    ),
  ),
  step(
    'See in the log of cozystack-operator why it did not restore the label: it may have stopped, or something else removes it.',
    logsOf(OPERATOR),
  ),
];

const UNPRIVILEGED: Group = {
  key: 'namespace-not-privileged',
  describe: (members) => ({
    title: `${members.length} namespaces of privileged packages do not allow privileged pods`,
    remedy: relabel(members.map(({ resource }) => refOf(resource).name).sort()),
  }),
};

export const namespaceNotPrivileged = defineCheck({
  id: 'namespace-not-privileged',
  area: 'platform',
  title: "A namespace refuses its package's pods",
  explanation: {
    detects: `A namespace that holds an installed, privileged component of a Package and lacks ${ENFORCE}=privileged. It is critical once a pod has been refused.`,
    why: 'Talos enforces the baseline level by default. Running pods survive the loss of the label, so nothing shows until one is recreated and Pod Security refuses it.',
    lookAlikes:
      'Components of other variants, components that are switched off, and PackageSources without a Package need no label.',
    remedy:
      'Label the namespace. The operator normally does, so also see whether it runs or another writer interferes.',
    never: 'Do not restart or delete pods in the namespace before the label is back: they will not be created again.',
  },
  examines: [need(Package), need(PackageSource), need(Namespace)],
  consults: [WARNING_EVENTS, need(HelmRelease), SYSTEM_DEPLOYMENTS],
  subjects: ({ snapshot }) => snapshot.all(Namespace),
  examine(namespace, { snapshot, ago }) {
    const { name } = namespace.metadata;
    const level = labelOf(namespace, ENFORCE);
    const components = privilegedIn(snapshot).get(name);
    if (!components || level === 'privileged' || isDeleting(namespace)) return undefined;
    const refusals = refusalsIn(snapshot, name);
    const owners = listOf(unique(components.map(({ owner }) => owner.metadata.name)), 2);
    return {
      severity: refusals.length > 0 ? 'critical' : 'warning',
      summary: `Namespace ${name} is not labelled privileged, so pods of ${owners} ${refusals.length > 0 ? 'are refused' : 'may be refused when they are recreated'}.`,
      since: earliest(refusals.map(({ event }) => event.firstTimestamp ?? lastSeen(event))),
      evidence: [
        `${ENFORCE} is ${level ?? 'not set'}.`,
        ...components.map(({ component, owner }) => `Component ${component} of ${owner.metadata.name} is privileged.`),
        outageOf(snapshot, OPERATOR),
        ...refusals.map(
          ({ event, workload }) => `${workload.kind} ${workload.name}, ${ago(lastSeen(event))} ago: ${event.message}`,
        ),
      ],
      remedy: [
        ...relabel([name]),
        step(
          `See that the pods of namespace ${name} appear. Their controllers retry, with a delay that grows.`,
          list('pods', name)``,
        ),
      ],
      symptoms: [
        ...refusals.map(({ workload }) => findingsOn(workload)),
        ...snapshot.inNamespace(HelmRelease, name).map((release) => {
          const error = failureOf(release)?.message ?? '';
          if (error.includes(REFUSAL)) return findingsOn(release, ...FAILING_RELEASE);
          // A template error or a rejected manifest has nothing to do with pods.
          const waited = /timeout|timed out|deadline exceeded|stalled resources/.test(error);
          return waited && findingsOn(release, 'release-timeout', 'release-loop');
        }),
      ],
      group: UNPRIVILEGED,
      columns: { namespace: name, enforce: level ?? 'not set', 'needed by': owners },
    };
  },
});
