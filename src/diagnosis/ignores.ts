import { parseTime } from '../support/time.js';
import type { Draft } from './draft.js';
import { incidentIdsOf } from './incidents.js';
import { dropCycles } from './link-causes.js';
import type { IgnoredFinding } from './report.js';
import type { IgnoreRule } from './settings.js';

/** When and where a diagnosis is made, as a report says it. */
interface Occasion {
  readonly generatedAt: string;
  readonly cluster: { readonly name: string };
}

const hasExpired = ({ expires }: IgnoreRule, { generatedAt }: Occasion) =>
  (parseTime(expires) ?? Infinity) <= Date.parse(generatedAt);

const isForCluster = ({ cluster }: IgnoreRule, occasion: Occasion) => !cluster || cluster === occasion.cluster.name;

export const isInForce = (rule: IgnoreRule, occasion: Occasion): boolean =>
  isForCluster(rule, occasion) && !hasExpired(rule, occasion);

/** A rule for a tenant, a node or `*quorum*` does not make a reboot safe. One that needs the whole word accepts the risk. */
const saysReboot = (rule: IgnoreRule, { check, resource }: Draft) =>
  !['reboo', 'eboot'].some((part) => rule.matches({ check: check.id.replace('reboot', part), resource }));

function coveringRules(drafts: readonly Draft[], rules: readonly IgnoreRule[]): Map<Draft, IgnoreRule> {
  const incidentOf = rules.some(({ incident }) => incident) ? incidentIdsOf(drafts) : undefined;
  const covered = new Map<Draft, IgnoreRule>();
  const silencesSymptoms = new Set<Draft>();
  for (const draft of dropCycles(drafts)) {
    const { check, resource, causes } = draft;
    const own = rules.filter(
      (rule) =>
        (!rule.incident || incidentOf?.get(draft)?.startsWith(rule.incident)) &&
        rule.matches({ check: check.id, resource }) &&
        (check.area !== 'reboot' || saysReboot(rule, draft)),
    );
    // A symptom that has another cause too is still somebody's fault.
    const inherited = causes[0] && causes.every((cause) => silencesSymptoms.has(cause)) && covered.get(causes[0]);
    const rule = own[0] ?? inherited;
    if (rule) covered.set(draft, rule);
    if (inherited || own.some(({ symptoms }) => symptoms)) silencesSymptoms.add(draft);
  }
  return covered;
}

/** Sets aside the findings that a rule in force covers. Unless it covers them too, their symptoms become roots. */
export function applyIgnores(drafts: readonly Draft[], rules: readonly IgnoreRule[], occasion: Occasion) {
  const inForce = rules.filter((rule) => isInForce(rule, occasion));
  const covered = inForce.length > 0 ? coveringRules(drafts, inForce) : new Map<Draft, IgnoreRule>();
  const ignored = drafts.flatMap((draft): IgnoredFinding[] => {
    const { id, check, severity, resource, verdict } = draft;
    const { reason, expires } = covered.get(draft) ?? {};
    const finding = { id, check: check.id, severity, resource, summary: verdict.summary };
    return reason === undefined ? [] : [{ ...finding, reason, ...(expires && { expires }) }];
  });
  const kept = drafts.filter((draft) => !covered.has(draft));
  for (const draft of kept) draft.causes = draft.causes.filter((cause) => !covered.has(cause));
  const notes = rules
    .filter((rule) => isForCluster(rule, occasion) && hasExpired(rule, occasion))
    .map(({ reason, expires }) => `The ignore rule "${reason}" expired on ${expires}.`);
  return { kept, ignored, notes };
}
