import type { Diagnosis } from '../diagnosis/diagnosis.js';
import { findingsByIncident } from '../diagnosis/report.js';
import type { Incident, Remediation } from '../diagnosis/report.js';
import { isChange } from '../remedies/operation.js';
import type { Change } from '../remedies/operation.js';
import type { Step } from '../remedies/step.js';
import { nameOf, pathOf } from '../resources/object.js';
import type { ObjectRef } from '../resources/object.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { groupBy, unique } from '../support/collections.js';
import { listOf } from '../support/words.js';
import type { LiveObject } from './cluster-objects.js';
import { objectAfter } from './outcome-of.js';
import type { Intent, Job, Task } from './plan.js';

export interface Patient {
  readonly snapshot: Snapshot;
  readonly diagnosis: Diagnosis;
  /** Whether an ignore rule would cover that check's finding on the object, if there were one. */
  readonly isIgnored: (check: string, resource: ObjectRef) => boolean;
  /** The time of this run, for restarts. */
  readonly stamp: string;
}

function intentOf(change: Change, target: ObjectRef, { snapshot, stamp }: Patient): Intent {
  const aim = { target, uid: snapshot.find(target)?.metadata.uid };
  if (change.type === 'delete') return aim;
  const subresource = change.type === 'patch' ? change.subresource : undefined;
  return { ...aim, subresource, wanted: (object: LiveObject) => objectAfter(change, object, stamp) };
}

/** Says why an object may not be a target. */
function fenceOf(incident: Incident, { diagnosis: { report }, isIgnored }: Patient) {
  const checks = unique(findingsByIncident(report)(incident).map(({ check }) => check));
  // By path and not by kind: a VM and its release share their name, and the step for one changes the other.
  const ignored = new Set(report.ignored.map(({ resource }) => pathOf(resource)));
  return (target: ObjectRef): string | undefined => {
    const home = target.kind === 'Namespace' ? target.name : target.namespace;
    if (report.namespace && home !== report.namespace) return `outside namespace ${report.namespace}`;
    return ignored.has(pathOf(target)) || checks.some((check) => isIgnored(check, target)) ? 'ignored' : undefined;
  };
}

/** An incident's remedy as tasks. Steps that only look are not among them. */
export function jobFor(incident: Incident, patient: Patient): Job {
  const whyFenced = fenceOf(incident, patient);
  const taskOf = ({ operation, risk, onlyIf, standsAlone, again }: Step, shown: Remediation): Task[] => {
    const { description, command } = shown;
    const task = { description, command, risk, onlyIf: onlyIf || undefined, standsAlone, again, edits: [] };
    if (operation.type === 'read') return [];
    if (operation.type === 'wait') return [{ ...task, wait: operation }];
    if (!isChange(operation)) return [task];
    const leftOut = [...groupBy(operation.targets, whyFenced)]
      .map(([why, targets]) => `${listOf(targets.map(nameOf), 2)} (${why})`)
      .join('; ');
    const targets = operation.targets.filter((target) => !whyFenced(target));
    return [{ ...task, leftOut, edits: targets.map((target) => intentOf(operation, target, patient)) }];
  };
  const steps = patient.diagnosis.steps.get(incident.id) ?? [];
  const tasks = incident.remediation.flatMap((shown, index) => (steps[index] ? taskOf(steps[index], shown) : []));
  return { incident: incident.id, title: incident.title, tasks };
}
