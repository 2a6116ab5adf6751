import { isOnRequest } from '../checks/check.js';
import type { CheckRun } from '../verdicts/verdict.js';
import { step } from '../remedies/step.js';
import type { Step } from '../remedies/step.js';
import { ROOT_TENANT } from '../resources/kinds/tenant-clusters.js';
import { isTenantNamespace } from '../resources/labels.js';
import { keyOf } from '../resources/object.js';
import { compareText, getOrAdd, groupBy, present, unique } from '../support/collections.js';
import { sha256 } from '../support/sha256.js';
import { count, shortenMiddle } from '../support/words.js';
import { objectsOf } from './draft.js';
import type { Draft } from './draft.js';
import { ownershipOf } from './findings.js';
import { distinctSteps, fixCommandFor, remediationOf } from './remediation.js';
import type { Setting } from './remediation.js';
import { earliest } from '../support/time.js';
import { harmOf, inTriageOrder } from './harm.js';
import type { Harm } from './harm.js';
import { dropCycles } from './link-causes.js';
import { bySeverity } from './report.js';
import type { Incident } from './report.js';

/** An incident, and the steps that its remediation shows. */
export interface Told {
  readonly incident: Incident;
  readonly steps: readonly Step[];
  readonly harm: Harm;
  readonly check: string;
}

const LONGEST_TITLE = 300;
const MOST_FOLLOW_UPS = 3;

const groupOf = ({ kin, verdict }: Draft) => kin ?? verdict.group;
const groupKey = (root: Draft) => groupOf(root)?.key ?? keyOf(root.resource);
const incidentId = (key: string) => sha256(key).slice(0, 12);
const worstFirst = (a: Draft, b: Draft) => bySeverity(a, b) || compareText(a.id, b.id);

/** The root tenant is the operator. */
const isTenantsMove = ({ verdict, resource: { namespace } }: Draft) =>
  verdict.isTenantsMove && isTenantNamespace(namespace) && namespace !== ROOT_TENANT;

/** Each finding's root: itself, or the most severe root among its causes, ties by key. */
function rootsOf(causesFirst: readonly Draft[]): Map<Draft, Draft> {
  const roots = new Map<Draft, Draft>();
  const better = (a: Draft, b: Draft) => ((bySeverity(a, b) || compareText(groupKey(a), groupKey(b))) <= 0 ? a : b);
  for (const draft of causesFirst) {
    const candidates = draft.causes.map((cause) => roots.get(cause) ?? cause);
    roots.set(draft, candidates.length > 0 ? candidates.reduce(better) : draft);
  }
  return roots;
}

/** The id of the incident that each finding would be in. */
export const incidentIdsOf = (drafts: readonly Draft[]): Map<Draft, string> =>
  new Map([...rootsOf(dropCycles(drafts))].map(([draft, root]) => [draft, incidentId(groupKey(root))]));

function tell(head: Draft, roots: readonly Draft[], run: CheckRun) {
  const group = groupOf(head);
  if (!group || roots.length === 1)
    return { title: head.verdict.summary, remedy: roots.flatMap(({ verdict }) => verdict.remedy) };
  const members = roots.map(({ check, resource, severity, verdict }) => ({
    check: check.id,
    resource,
    severity,
    columns: verdict.columns,
  }));
  return group.describe(members, run);
}

/** The steps for symptoms that do not clear by themselves. */
function followUps(symptoms: readonly Draft[]): Step[] {
  const steps = present(symptoms.toSorted(worstFirst).map(({ verdict }) => verdict.afterCauses));
  if (steps.length <= MOST_FOLLOW_UPS) return steps;
  return [
    step(`Then run the doctor again: ${count(steps.length, 'symptom')} will remain, each with a step of its own.`),
  ];
}

function toIncident(
  key: string,
  members: readonly Draft[],
  contributesTo: Iterable<string>,
  run: CheckRun,
  setting: Setting,
): Told[] {
  const roots = members.filter(({ causes }) => causes.length === 0).sort(worstFirst);
  const symptoms = members.filter(({ causes }) => causes.length > 0);
  const [head] = roots;
  if (!head) return [];
  const { title, explanation, remedy } = { explanation: undefined, ...tell(head, roots, run) };
  const owners = members
    .flatMap((member) => [...objectsOf(member), ...(member.verdict.hurts ?? [])])
    .map((object) => ownershipOf(object, run.snapshot));
  const applications = present(owners.map(({ application }) => application));
  const id = incidentId(key);
  const { severity } = members.toSorted(bySeverity)[0] ?? head;
  const since = earliest(roots.map(({ verdict }) => verdict.since));
  const steps = distinctSteps([...remedy, ...followUps(symptoms)]);
  const fixCommand = !roots.some(({ check }) => isOnRequest(check)) && fixCommandFor(id, steps, setting);
  const incident: Incident = {
    id,
    severity,
    ...(severity === 'info' && members.some(({ early }) => early) && { early: true }),
    ...(since && { since }),
    ...(roots.every(({ verdict }) => verdict.settling) && { settling: true }),
    move: roots.every(isTenantsMove) ? 'tenant' : 'operator',
    title: shortenMiddle(title, LONGEST_TITLE),
    ...(explanation && { explanation }),
    findings: [...roots, ...symptoms].map(({ id }) => id),
    roots: roots.map(({ id }) => id),
    contributesTo: [...contributesTo].map(incidentId).sort(),
    tenants: unique(present(owners.map(({ tenant }) => tenant))).sort(),
    applications: unique(applications.map(({ namespace, kind, name }) => `${namespace}/${kind}/${name}`)).sort(),
    remediation: remediationOf(steps, { ...setting, incident: id }),
    ...(fixCommand && { fixCommand }),
  };
  return [{ incident, steps, harm: harmOf(members, run.snapshot), check: head.check.id }];
}

/** Folds findings into incidents, the most harmful first. Every finding is in exactly one. */
export function groupIncidents(drafts: readonly Draft[], run: CheckRun, setting: Setting): Told[] {
  const causesFirst = dropCycles(drafts);
  const roots = rootsOf(causesFirst);
  const incidentKey = (draft: Draft) => groupKey(roots.get(draft) ?? draft);
  const contributesTo = new Map<string, Set<string>>();
  for (const draft of drafts) {
    const key = incidentKey(draft);
    for (const other of draft.causes.map(incidentKey)) {
      if (other !== key) getOrAdd(contributesTo, other, () => new Set()).add(key);
    }
  }
  const byKey = [...groupBy(causesFirst, incidentKey)];
  return inTriageOrder(
    byKey.flatMap(([key, members]) => toIncident(key, members, contributesTo.get(key) ?? [], run, setting)),
  );
}
