import { isTenantNamespace } from '../resources/labels.js';
import { refOf } from '../resources/object.js';
import type { Referent } from '../resources/object.js';
import { applicationOf } from '../snapshot/relations.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { present, unique } from '../support/collections.js';
import { shortenMessage, shortenMiddle } from '../support/words.js';
import type { Draft } from './draft.js';
import { distinctSteps, remediationOf } from './remediation.js';
import type { Setting } from './remediation.js';
import type { Finding } from './report.js';

// A condition's message can be 32 KiB, and an owner can have hundreds of pods.
const LONGEST_SUMMARY = 400;
const LONGEST_FACT = 1200;
const MOST_FACTS = 40;

/** Whose object it is. */
export function ownershipOf(object: Referent, snapshot: Snapshot) {
  const { kind, namespace, name } = refOf(object);
  const home = kind === 'Namespace' ? name : namespace;
  const found = snapshot.find(object);
  return { tenant: isTenantNamespace(home) ? home : undefined, application: found && applicationOf(snapshot, found) };
}

export function toFinding(draft: Draft, snapshot: Snapshot, setting: Setting): Finding {
  const { id, check, resource, severity, early, verdict, causes } = draft;
  const { tenant, application } = ownershipOf(resource, snapshot);
  const facts = unique(present(verdict.evidence));
  return {
    id,
    check: check.id,
    severity,
    ...(early && { early }),
    ...(verdict.since && { since: verdict.since }),
    resource,
    ...(application && { application: `${application.kind}/${application.name}` }),
    ...(tenant && { tenant }),
    summary: shortenMiddle(verdict.summary, LONGEST_SUMMARY),
    evidence: [
      ...facts.slice(0, MOST_FACTS).map((fact) => shortenMessage(fact, LONGEST_FACT)),
      ...(facts.length > MOST_FACTS ? [`… and ${facts.length - MOST_FACTS} more.`] : []),
    ],
    ...(verdict.columns && { columns: verdict.columns }),
    causedBy: causes.map((cause) => cause.id).sort(),
    remediation: remediationOf(distinctSteps(verdict.remedy), setting),
  };
}
