import { causesFirst } from '../../diagnosis/causes-first.js';
import type { Incident, Remediation } from '../../diagnosis/report.js';
import { groupBy } from '../../support/collections.js';

export interface PlannedStep extends Remediation {
  /** `2.1` */
  readonly number: string;
  /** Why its command is commented out. */
  readonly held?: string;
  /** The number of the step that holds the same command. */
  readonly sameAs?: string;
  /** A wait that no change follows. It runs at the end, so that it holds up no other incident's fix. */
  readonly isLast?: boolean;
}

export interface PlannedIncident {
  readonly incident: Incident;
  readonly steps: readonly PlannedStep[];
}

function planSteps({ severity, remediation }: Incident, prefix: number, guarded: ReadonlySet<unknown>): PlannedStep[] {
  let skipped: string | undefined;
  let hasChanged = false;
  const whyHeld = ({ command, effect, onlyIf, standsAlone, operation }: Remediation) => {
    if (effect === 'manual') return 'it needs a person, so complete it and run it yourself';
    if (effect === 'read' && operation.type !== 'wait') return undefined;
    if (onlyIf) return 'confirm its condition first';
    if (guarded.has(command)) return 'it is not safe to run unreviewed';
    if (effect === 'write' && severity === 'info') return 'nothing is broken yet, so this change is yours to choose';
    if (skipped && !standsAlone) return `it follows step ${skipped}`;
    return effect === 'read' && !hasChanged ? 'it waits for a change that you make by hand' : undefined;
  };
  const planned = remediation.map((step, index): PlannedStep => {
    const number = `${prefix}.${index + 1}`;
    const held = step.command && whyHeld(step);
    if (step.effect === 'write' && step.command && !held) hasChanged = true;
    else if (step.effect !== 'read') skipped ??= number;
    return { ...step, number, held };
  });
  const lastChange = planned.findLastIndex(({ effect, held }) => effect === 'write' && !held);
  return planned.map((step, index) => ({
    ...step,
    isLast: step.operation.type === 'wait' && !step.held && index > lastChange,
  }));
}

/** Orders the remedies, and decides which commands run. Each command has one home: where it runs, if it does. */
export function planOf(incidents: readonly Incident[]): PlannedIncident[] {
  const allSteps = incidents.flatMap(({ remediation }) => remediation);
  const guarded = new Set(
    allSteps.filter(({ risk, onlyIf }) => risk !== 'safe' || onlyIf).map(({ command }) => command),
  );
  const plan = causesFirst(incidents).map((incident, index) => ({
    incident,
    steps: planSteps(incident, index + 1, guarded),
  }));
  const uses = groupBy(
    plan.flatMap(({ steps }) => steps),
    ({ command }) => command,
  );
  const homes = new Map([...uses].map(([command, all]) => [command, all.find(({ held }) => !held) ?? all[0]]));
  return plan.map(({ incident, steps }) => ({
    incident,
    steps: steps.map((step) => {
      const home = homes.get(step.command ?? '') ?? step;
      // An incident repeats a command only on purpose.
      return steps.includes(home) ? step : { ...step, sameAs: home.number };
    }),
  }));
}
