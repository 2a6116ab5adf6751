import { parseTime } from '../support/time.js';
import type { Draft } from './draft.js';
import type { IgnoredFinding } from './report.js';
import type { IgnoreRule } from './settings.js';

/** Sets aside the findings that a rule in force matches. Their symptoms stay, as roots of their own. */
export function applyIgnores(drafts: readonly Draft[], rules: readonly IgnoreRule[], now: number) {
  const hasExpired = ({ expires }: IgnoreRule) => (parseTime(expires) ?? Infinity) <= now;
  const inForce = rules.filter((rule) => !hasExpired(rule));
  const ignored: IgnoredFinding[] = [];
  const kept = new Set<Draft>();
  for (const draft of drafts) {
    const { id, severity, resource, verdict } = draft;
    const finding = { id, check: draft.check.id, severity, resource, summary: verdict.summary };
    const rule = inForce.find((candidate) => candidate.matches(finding));
    if (rule) ignored.push({ ...finding, reason: rule.reason, ...(rule.expires && { expires: rule.expires }) });
    else kept.add(draft);
  }
  for (const draft of kept) draft.causes = draft.causes.filter((cause) => kept.has(cause));
  const notes = rules
    .filter(hasExpired)
    .map(({ reason, expires }) => `The ignore rule "${reason}" expired on ${expires}.`);
  return { kept: [...kept], ignored, notes };
}
