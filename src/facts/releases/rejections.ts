import { inventoryOf, isRemote } from '../../resources/inventory.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import type { ObjectRef } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

/** Why Helm could not render a chart, or the API server would not take what it rendered. */
export type RejectionClass = (typeof SIGNS)[number][0];

// The first that matches wins: a webhook's denial may quote any of the later ones.
const SIGNS = [
  ['schema', /values don't meet the specifications of the schema/],
  ['chart-guard', /execution error at \(/],
  ['template', /\btemplate: \S+:\d+|parse error at \(|YAML parse error on|executing \\?"[^"]+" at </],
  ['webhook-down', /failed calling webhook/],
  ['conversion-down', /conversion webhook for .{1,300} failed/],
  ['unknown-kind', /no matches for kind|ensure CRDs are installed first/],
  ['unknown-field', /field not declared in schema|strict decoding error|unknown field/],
  ['foreign-object', /invalid ownership metadata|cannot be imported into the current release/],
  ['shrink', /can ?not be less than|can't shrink/],
  ['immutable', /\bimmutable\b|updates to statefulset spec for fields other than|may not change once set/i],
  ['denied', /admission webhook \\?"[^"]+" denied the request|ValidatingAdmissionPolicy '[^']+' with binding/],
  ['quota', /exceeded quota: |failed quota: /],
  ['terminating', /in namespace \S+ because it is being terminated/],
  ['rbac', /is forbidden: User \\?"|attempting to grant RBAC permissions not currently held/],
  ['invalid', /" is invalid: |failed to create typed patch object|cannot unmarshal|error validating data/],
] as const;

export interface Rejection {
  readonly is: RejectionClass;
  /** The object that was refused, as far as the error names it. */
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
  readonly apiVersion?: string;
  readonly field?: string;
  /** The webhook, policy, quota or user that the error names. */
  readonly by?: string;
}

const NAMINGS = [
  /for object (?:(?<namespace>[a-z0-9-]+)?\/)?(?<name>[\w.:-]+) \/?(?<apiVersion>[\w./-]+), Kind=(?<kind>[A-Z]\w+)/,
  /cannot patch \\?"(?<name>[\w.:-]+)\\?" with kind (?<kind>[A-Z]\w+)/,
  /\b(?<kind>[A-Z]\w{1,62})(?:\.[a-z0-9.-]{1,253})? \\?"(?<name>[\w.:-]+)\\?" (?:is invalid|in namespace \\?"(?<namespace>[a-z0-9-]+)?\\?" exists)/,
];
const FIELD = /is invalid: \[?([a-z][\w.[\]-]*): /;
const BY = /(?:webhook|User) \\?"([\w.:@-]+)|ValidatingAdmissionPolicy '([\w.-]+)|(?:exceeded|failed) quota: ([\w.-]+)/;

export function rejectionIn(message: string): Rejection | undefined {
  const [is] = SIGNS.find(([, sign]) => sign.test(message)) ?? [];
  if (!is) return undefined;
  const object = NAMINGS.map((naming) => naming.exec(message)?.groups).find(Boolean);
  return { is, ...object, field: FIELD.exec(message)?.[1], by: BY.exec(message)?.slice(1).find(Boolean) };
}

/** Completes "every upgrade …". */
export function howRejected(message: string): string {
  const rejection = rejectionIn(message);
  if (!rejection) return 'fails';
  const { is, kind, name, by } = rejection;
  const what = kind ? `${kind} ${name}` : 'an object';
  return {
    schema: "fails the chart's schema of values",
    'chart-guard': 'is refused by the chart',
    template: 'fails to render',
    'webhook-down': `fails to reach ${by ? `webhook ${by}` : 'a webhook'}`,
    'conversion-down': 'fails in the conversion webhook of a CRD',
    'unknown-kind': 'needs a kind that the API server lacks',
    'unknown-field': 'needs a field that the API server lacks',
    'foreign-object': `runs into ${what} of another owner`,
    shrink: `tries to shrink ${what}`,
    immutable: `tries to change an immutable field of ${what}`,
    denied: `has ${what} denied by ${by ?? 'admission'}`,
    quota: `exceeds ${by ? `quota ${by}` : 'a quota'}`,
    terminating: 'writes into a namespace that is being deleted',
    rbac: 'lacks a permission',
    invalid: `has ${what} refused as invalid`,
  }[is];
}

/**
 * The refused object, if it is the release's to change and lives in this cluster.
 * An error can quote a tenant's text, so it alone never leads out of the release's own namespace.
 */
export function rejectedObject(release: HelmRelease, rejection: Rejection, snapshot: Snapshot): ObjectRef | undefined {
  const home = release.spec?.targetNamespace ?? release.metadata.namespace;
  const { kind, name, namespace = home } = rejection;
  if (!name || isRemote(release)) return undefined;
  const listed = inventoryOf(release).find(
    (ref) => ref.kind === kind && ref.name === name && ref.namespace === namespace,
  );
  const [known, namesake] = [...snapshot.kinds.values()].filter((one) => one.kind === kind && !one.clusterScoped);
  return listed ?? (namespace === home && !namesake ? known?.ref(home, name) : undefined);
}

/** Helm updates a chart's crds/ folder only when told to. Only an upgrade can have skipped it. */
export const mayHaveSkippedCrds = (release: HelmRelease, message: string): boolean =>
  ['unknown-kind', 'unknown-field'].includes(rejectionIn(message)?.is ?? '') &&
  message.startsWith('Helm upgrade failed') &&
  release.spec?.upgrade?.crds !== 'CreateReplace';
