import type { Check } from '../checks/check.js';
import type { ObjectRef } from '../resources/object.js';
import type { Severity } from '../verdicts/verdict.js';

export interface IgnoreRule {
  readonly reason: string;
  /** From this time on the rule no longer applies. */
  readonly expires?: string;
  /** It also covers what its findings cause. */
  readonly symptoms?: boolean;
  /** It applies only to the findings of the incident whose id begins so. */
  readonly incident?: string;
  /** It applies only in the cluster of this name, as reports print it. */
  readonly cluster?: string;
  /** By check, namespace, name and kind. A rule with none of them matches every finding. */
  matches(finding: { check: string; resource: ObjectRef }): boolean;
}

/** What `--config` sets. */
export interface Settings {
  /** The file that they came from, for commands that run the doctor again. */
  readonly path?: string;
  /** By check id, then by threshold name: a count, or a duration such as `5m`. */
  readonly thresholds?: Readonly<Record<string, Readonly<Record<string, number | string>>>>;
  readonly ignore?: readonly IgnoreRule[];
  /** By check id, the severity that its findings get once they are past their grace. */
  readonly severities?: Readonly<Record<string, Severity>>;
  /** The house rules, as checks. */
  readonly rules?: readonly Check[];
}

const withSeverity = (check: Check, severity: Severity): Check => ({
  ...check,
  examine(subject, context) {
    const verdict = check.examine(subject, context);
    return verdict && { ...verdict, severity, criticalIfCausing: undefined };
  },
});

/** The checks on offer and the house rules, with the severities that the settings give them. */
export const configured = (offered: readonly Check[], { rules = [], severities = {} }: Settings): Check[] =>
  [...offered, ...rules].map((check) => {
    const severity = severities[check.id];
    return severity ? withSeverity(check, severity) : check;
  });
