import { isTenantNamespace } from '../resources/labels.js';
import { ROOT_TENANT } from '../resources/kinds/tenant-clusters.js';
import { labelOf } from '../resources/object.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { compareText } from '../support/collections.js';
import type { CheckId } from '../verdicts/ids/index.js';
import { isLoud } from '../verdicts/verdict.js';
import type { Draft } from './draft.js';
import { bySeverity } from './report.js';
import type { Incident } from './report.js';

/** Worst first. */
const HARMS = ['control plane', 'shared service', 'one tenant', 'changes only'] as const;
export type Harm = (typeof HARMS)[number];

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';

// What runs goes on running through these: they only keep changes from arriving.
const HOLD_CHANGES_BACK: readonly CheckId[] = [
  'vm-generation-lag',
  'vm-address-pin-pending',
  'config-stale',
  'artifact-generator-stuck',
  'source-not-ready',
  'package-not-ready',
];

function harmOfOne({ check, resource }: Draft, snapshot: Snapshot): Harm {
  const isControlPlane = resource.kind === 'Node' && labelOf(snapshot.find(resource), CONTROL_PLANE) !== undefined;
  if (check.id === 'api-server-without-etcd' || (check.id === 'node-not-ready' && isControlPlane))
    return 'control plane';
  if (check.area === 'releases' || check.advisory || HOLD_CHANGES_BACK.includes(check.id)) return 'changes only';
  const home = resource.kind === 'Namespace' ? resource.name : resource.namespace;
  return isTenantNamespace(home) && home !== ROOT_TENANT ? 'one tenant' : 'shared service';
}

export function harmOf(members: readonly Draft[], snapshot: Snapshot): Harm {
  const harms = new Set(members.filter((one) => isLoud(one) || one.early).map((one) => harmOfOne(one, snapshot)));
  return HARMS.find((harm) => harms.has(harm)) ?? 'changes only';
}

interface Ranked {
  readonly incident: Incident;
  readonly harm: Harm;
  /** The check of its first root. */
  readonly check: string;
}

const byUrgency = ({ incident: a }: Ranked, { incident: b }: Ranked) =>
  bySeverity(a, b) || Number(b.early ?? false) - Number(a.early ?? false);

const byHarm = (a: Ranked, b: Ranked) =>
  byUrgency(a, b) ||
  HARMS.indexOf(a.harm) - HARMS.indexOf(b.harm) ||
  b.incident.tenants.length - a.incident.tenants.length ||
  b.incident.findings.length - a.incident.findings.length ||
  compareText(a.incident.roots[0] ?? '', b.incident.roots[0] ?? '');

/** By severity, and within one by harm, with each kind of fault once before any twice. */
export function inTriageOrder<T extends Ranked>(all: readonly T[]): T[] {
  const seen = new Map<string, number>();
  const turns = all.toSorted(byHarm).map((one) => {
    const kind = `${one.incident.severity} ${one.harm} ${one.check}`;
    const turn = seen.get(kind) ?? 0;
    seen.set(kind, turn + 1);
    return { one, turn };
  });
  return turns.sort((a, b) => byUrgency(a.one, b.one) || a.turn - b.turn).map(({ one }) => one);
}
