import type { Effect, Operation } from '../remedies/operation.js';
import type { Risk } from '../remedies/risk.js';
import type { ObjectRef } from '../resources/object.js';
import type { ClockSource } from '../snapshot/origin.js';
import type { Severity } from '../verdicts/verdict.js';
import type { Observation } from '../facts/run.js';

export type { Effect, ObjectRef, Observation, Risk, Severity };

/** The JSON contract, described in docs/output.md. Fields may be added, and never changed or removed. */
export interface Report {
  readonly schemaVersion: 1;
  readonly generatedAt: string;
  /** Where `generatedAt` came from. */
  readonly clock: ClockSource;
  readonly cluster: {
    readonly name: string;
    readonly cozystackVersion: string | null;
    readonly kubernetesVersion?: string;
  };
  /** Set when the run was limited to one namespace. */
  readonly namespace?: string;
  /** Set when the report holds only the findings on some objects, as the page of one VM does. */
  readonly focused?: true;
  /** Set when the run was limited to one incident: the id as it was given. */
  readonly incident?: string;
  /** Set for a plain dump, which says nothing of other namespaces than these. */
  readonly namespacesRead?: readonly string[];
  /** The kinds that were not read in full, as `Kind.group` or `Kind.group/namespace`. */
  readonly unread?: readonly string[];
  /** The checks whose metrics could not be read, so that their silence resolves nothing. */
  readonly unheard?: readonly string[];
  /** The ids of the checks that ran. */
  readonly checks: readonly string[];
  readonly counts: { readonly objects: number; readonly releases: number; readonly vms: number };
  readonly summary: Readonly<Record<Severity, number>>;
  /** What a command shows besides findings, such as the page of one VM. */
  readonly sections?: readonly Section[];
  /** The answer of `node NAME --can-reboot`. */
  readonly canReboot?: RebootAnswer;
  /** Worst first: by severity, then by harm, with each kind of fault once before any twice. */
  readonly incidents: readonly Incident[];
  readonly findings: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
  readonly ignored: readonly IgnoredFinding[];
  /** Standing limits of the evidence. */
  readonly notes: readonly string[];
}

export interface RebootAnswer {
  readonly node: string;
  readonly answer: 'yes' | 'no' | 'cannot tell';
  /** What stands in the way, then what could not be seen. Empty for a yes. */
  readonly reasons: readonly string[];
}

export interface Remediation {
  readonly description: string;
  readonly command?: string;
  readonly risk: Risk;
  readonly effect: Effect;
  /** What a person must confirm first. Such a step is never run unattended. */
  readonly onlyIf?: string;
  /** It needs none of the steps before it. */
  readonly standsAlone?: true;
  readonly operation: Pick<Operation, 'type' | 'targets'>;
}

export interface Finding {
  readonly id: string;
  readonly check: string;
  readonly severity: Severity;
  /** Too young for an alarm. Its severity is info, and it has the id that it will keep. */
  readonly early?: true;
  /** When the fault began, where that is known. */
  readonly since?: string;
  readonly resource: ObjectRef;
  /** `Kind/name` of the application that the resource belongs to. */
  readonly application?: string;
  /** The tenant's namespace. */
  readonly tenant?: string;
  readonly summary: string;
  readonly evidence: readonly string[];
  readonly columns?: Readonly<Record<string, string>>;
  readonly causedBy: readonly string[];
  readonly remediation: readonly Remediation[];
}

export interface Incident {
  /** Derived from the group key, so it holds while members come and go. */
  readonly id: string;
  readonly severity: Severity;
  /** Its worst finding is an early one. */
  readonly early?: true;
  /** Its fix has been applied, and is taking effect. */
  readonly settling?: true;
  /** Who can mend it. */
  readonly move: 'tenant' | 'operator';
  /** When its oldest root began, where that is known. */
  readonly since?: string;
  readonly title: string;
  readonly explanation?: string;
  /** Roots first. */
  readonly findings: readonly string[];
  /** The findings that have no cause. */
  readonly roots: readonly string[];
  /** Other incidents that hold symptoms of this one. */
  readonly contributesTo: readonly string[];
  readonly tenants: readonly string[];
  /** As `namespace/Kind/name`. */
  readonly applications: readonly string[];
  readonly remediation: readonly Remediation[];
  /** The `cozy doctor fix` that takes these steps, if any of them is a change. */
  readonly fixCommand?: string;
}

/** Stands between the reasons of one check. */
export const REASON_SEPARATOR = '; ';

export interface NotChecked {
  readonly check: string;
  readonly reason: string;
}

export interface IgnoredFinding extends Pick<Finding, 'id' | 'check' | 'severity' | 'resource' | 'summary'> {
  readonly reason: string;
  readonly expires?: string;
}

export interface TreeNode {
  readonly label: string;
  /** A few words on its state. */
  readonly state: string;
  readonly verdict: Severity | 'ok' | 'unknown';
  readonly rootCause?: boolean;
  readonly children: readonly TreeNode[];
}

export type Section = { readonly title: string } & (
  | { readonly type: 'fields'; readonly fields: readonly (readonly [label: string, value: string])[] }
  | { readonly type: 'table'; readonly headings: readonly string[]; readonly rows: readonly (readonly string[])[] }
  | { readonly type: 'tree'; readonly root: TreeNode }
  | {
      readonly type: 'lines';
      readonly lines: readonly string[];
      /** The id of the finding that each line is about, in their order. */
      readonly findings?: readonly string[];
    }
);

/** By finding id. */
export type Observations = Readonly<Record<string, Observation>>;

export const SEVERITIES: readonly Severity[] = ['critical', 'warning', 'info'];

/** Sorts the worst first. */
export const bySeverity = (a: { severity: Severity }, b: { severity: Severity }): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);

export type FailOn = Severity | 'never';

const ANSWER_STATUS = { yes: 0, no: 1, 'cannot tell': 3 } as const;

export function exitStatus({ findings, notChecked, canReboot }: Report, failOn: FailOn): 0 | 1 | 3 {
  if (canReboot) return ANSWER_STATUS[canReboot.answer];
  if (failOn !== 'never' && findings.some((finding) => bySeverity(finding, { severity: failOn }) <= 0)) return 1;
  return notChecked.length > 0 ? 3 : 0;
}

/** `HelmRelease tenant-a/web` */
export const resourceName = ({ kind, namespace, name }: ObjectRef): string =>
  `${kind} ${namespace ? `${namespace}/` : ''}${name}`;

/** Looks up an incident's findings, in its order. */
export function findingsByIncident({ findings }: Pick<Report, 'findings'>): (incident: Incident) => Finding[] {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  return (incident) => incident.findings.flatMap((id) => byId.get(id) ?? []);
}
