import { AREAS } from '../../checks/check.js';
import {
  applicationGaps,
  applicationReadings,
  errorOf,
  isTenantSight,
  partsOf,
  runStrategyOf,
  TENANT_NEEDS,
  tenantApplications,
} from '../../facts/applications/tenant-sight.js';
import type { Run } from '../../facts/run.js';
import { conditionIf, conditionOf, isReady } from '../../resources/conditions.js';
import { pluralOf } from '../../resources/foreign-kinds.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { isDeleting } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { isFinished } from '../../resources/pods.js';
import { applicationKind, APPS_GROUP, APPS_VERSION, releaseNameOf } from '../../resources/tenant-applications.js';
import type { TenantApplication } from '../../resources/tenant-applications.js';
import { isKnown } from '../../snapshot/coverage.js';
import { present, unique } from '../../support/collections.js';
import { count } from '../../support/words.js';
import type { FindingsAbout, View } from '../diagnose.js';
import { bySeverity } from '../report.js';
import type { Finding, Section, TreeNode } from '../report.js';
import { healthOf } from './app-health.js';
import { lookUp } from './lookup.js';

export type Page = ReturnType<View['open']>;

const RANKS: readonly TreeNode['verdict'][] = ['critical', 'warning', 'info', 'unknown', 'ok'];

/** A view that shows another page to a tenant, unless that page has nothing to say. */
export const withTenantPage = (view: View, pageFor: (run: Run) => Page | undefined): View => ({
  ...view,
  needs: [...(view.needs ?? []), ...TENANT_NEEDS],
  open: (run) => (isTenantSight(run.snapshot) ? pageFor(run) : undefined) ?? view.open(run),
});

export function findTenantApplication(
  typed: string,
  noun: string,
  candidates: readonly TenantApplication[],
  run: Run,
): TenantApplication {
  const readings = applicationReadings(run.snapshot);
  // The list that went worst decides whether "there is none" can be said.
  const [name = ''] = (readings.find((reading) => !isKnown(reading)) ?? readings[0])?.kind.split('.') ?? [];
  const kind = applicationKind({ apiVersion: APPS_VERSION, kind: name }) ?? HelmRelease;
  const namesOf = (one: TenantApplication) => [
    `${one.kind}/${one.metadata.name}`,
    one.metadata.name,
    releaseNameOf(one),
  ];
  const byPlural = new Map(candidates.map((one) => [pluralOf(one.kind), one.kind]));
  const spelled = typed
    .replace(`.${APPS_GROUP}/`, '/')
    .replace(/[^/]+(?=\/[^/]*$)/, (word) => byPlural.get(word) ?? word);
  return lookUp(spelled.trim(), { noun, kind, candidates, namesOf }, run);
}

export const objectsOf = (application: TenantApplication, { snapshot }: Run): KubeObject[] => [
  application,
  ...Object.values(partsOf(snapshot, application)).flat(),
];

export function releaseText(application: TenantApplication): string {
  if (isDeleting(application)) return 'being deleted';
  if (isReady(application)) return 'Ready';
  const error = errorOf(application);
  const isRetrying = error && conditionIf(application, 'Ready', 'Unknown');
  return `${(error ?? conditionOf(application, 'Ready'))?.reason ?? 'not reconciled'}${isRetrying ? ', trying again' : ''}`;
}

/** Ready speaks only of Helm, so `ok` also takes pods that are seen to be Ready. */
export function standingOf(application: TenantApplication, run: Run, about: FindingsAbout) {
  const findings = objectsOf(application, run).flatMap(about).sort(bySeverity);
  const pods = partsOf(run.snapshot, application).pods.filter((pod) => !isFinished(pod));
  const ready = pods.filter(isReady).length;
  const isSettled = isReady(application) && !isDeleting(application);
  const seen = pods.length === 0 && runStrategyOf(application) !== 'Halted' ? 'unknown' : 'ok';
  const own: TreeNode['verdict'] = isSettled && ready === pods.length ? seen : 'info';
  const verdict = findings[0]?.severity ?? own;
  return {
    verdict,
    rank: RANKS.indexOf(verdict),
    pods: pods.length > 0 ? `${ready}/${pods.length}` : '-',
    state: `${releaseText(application)}${verdict === 'unknown' ? ', no pod to judge by' : ''}`,
    checks: unique(findings.map(({ check }) => check)),
  };
}

/** The lines that stand in for an empty list, or follow one that may lack rows. */
export function limitsOfList(title: string, rows: number, { snapshot, namespace }: Run): Section[] {
  const [gap] = applicationGaps(snapshot);
  if (!gap) return rows > 0 ? [] : [{ title, type: 'lines', lines: [`There are none in ${namespace}.`] }];
  return [{ title, type: 'lines', lines: [`${rows > 0 ? 'There may be more' : 'They could not be read'}: ${gap}.`] }];
}

function listOfAll(applications: readonly TenantApplication[], run: Run, about: FindingsAbout): Section[] {
  const rows = applications
    .map((one) => ({ one, ...standingOf(one, run, about) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ one: { kind, metadata }, verdict, pods, state }) => [
      metadata.namespace ?? '',
      `${kind}/${metadata.name}`,
      verdict,
      pods,
      state,
    ]);
  const headings = ['Namespace', 'Application', 'Verdict', 'Pods', 'Release'];
  return present<Section>([
    rows.length > 0 && { title: count(rows.length, 'application'), type: 'table', headings, rows },
    ...limitsOfList('Applications', rows.length, run),
  ]);
}

const isRoot = (findings: readonly Finding[]) => findings.some(({ causedBy }) => causedBy.length === 0);

function treeOf(application: TenantApplication, run: Run, about: FindingsAbout): TreeNode {
  const { pods, machines } = partsOf(run.snapshot, application);
  const children = [...machines, ...pods].map((object): TreeNode => {
    const { kind, apiVersion, metadata } = object;
    const { state, verdict } = healthOf(run, { ref: { kind, apiVersion, name: metadata.name }, object });
    const findings = about(object);
    return {
      label: `${kind}/${metadata.name}`,
      state,
      verdict: findings[0]?.severity ?? verdict,
      ...(isRoot(findings) && { rootCause: true }),
      children: [],
    };
  });
  const { verdict, state } = standingOf(application, run, about);
  return { label: `${application.kind}/${application.metadata.name}`, state, verdict, children };
}

/** The page of `cozy doctor app` for a tenant. */
export const tenantAppPage = (name: string | undefined) => (run: Run) => {
  const all = tenantApplications(run.snapshot);
  const named = name === undefined ? undefined : findTenantApplication(name, 'application', all, run);
  return {
    focus: { areas: AREAS, objects: (named ? [named] : all).flatMap((one) => objectsOf(one, run)) },
    sections: (_, about) =>
      named
        ? [{ title: `Application in ${named.metadata.namespace}`, type: 'tree', root: treeOf(named, run, about) }]
        : listOfAll(all, run, about),
  } satisfies Page;
};
