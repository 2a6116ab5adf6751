import type { Step } from '../checks/remedy.js';
import { isTenantNamespace } from '../resources/labels.js';
import { refOf } from '../resources/object.js';
import type { Referent } from '../resources/object.js';
import { applicationOf } from '../snapshot/relations.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { present, unique, uniqueBy } from '../support/collections.js';
import type { Maybe } from '../support/collections.js';
import { commandLine } from '../support/shell.js';
import { shorten } from '../support/words.js';
import type { Draft } from './draft.js';
import type { Finding, Remediation } from './report.js';

// A condition's message can be 32 KiB, and an owner can have hundreds of pods.
const LONGEST_SUMMARY = 400;
const LONGEST_FACT = 1200;
const MOST_FACTS = 40;

export function remediationOf(steps: readonly Maybe<Step>[], snapshot: Snapshot): Remediation[] {
  const rendered = present(steps).map(({ description, command, risk }) => {
    const line = command && commandLine(command, snapshot.origin.target);
    return { description, ...(line && { command: line }), risk };
  });
  return uniqueBy(rendered, (step) => step.command ?? step.description);
}

/** Whose object it is. */
export function ownershipOf(object: Referent, snapshot: Snapshot) {
  const { kind, namespace, name } = refOf(object);
  const home = kind === 'Namespace' ? name : namespace;
  const found = snapshot.find(object);
  return { tenant: isTenantNamespace(home) ? home : undefined, application: found && applicationOf(snapshot, found) };
}

export function toFinding({ id, check, resource, severity, verdict, causes }: Draft, snapshot: Snapshot): Finding {
  const { tenant, application } = ownershipOf(resource, snapshot);
  const facts = unique(present(verdict.evidence));
  return {
    id,
    check: check.id,
    severity,
    resource,
    ...(application && { application: `${application.kind}/${application.name}` }),
    ...(tenant && { tenant }),
    summary: shorten(verdict.summary, LONGEST_SUMMARY),
    evidence: [
      ...facts.slice(0, MOST_FACTS).map((fact) => shorten(fact, LONGEST_FACT)),
      ...(facts.length > MOST_FACTS ? [`… and ${facts.length - MOST_FACTS} more.`] : []),
    ],
    ...(verdict.columns && { columns: verdict.columns }),
    causedBy: causes.map((cause) => cause.id).sort(),
    remediation: remediationOf(verdict.remedy, snapshot),
  };
}
