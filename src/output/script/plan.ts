import type { Incident, Remediation } from '../../diagnosis/report.js';
import { groupBy } from '../../support/collections.js';
import { hasPlaceholder } from '../../support/shell.js';
import { effectOf } from './effect.js';
import type { Effect } from './effect.js';

export interface PlannedStep extends Remediation {
  /** `2.1` */
  readonly number: string;
  readonly effect?: Effect;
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

/** Worst first, except that an incident comes after those that contribute to it. */
function causesFirst(incidents: readonly Incident[]): Incident[] {
  const links = incidents.flatMap((cause) => cause.contributesTo.map((id) => ({ cause, id })));
  const linksTo = groupBy(links, ({ id }) => id);
  const seen = new Set<Incident>();
  const ordered: Incident[] = [];
  const visit = (incident: Incident) => {
    if (seen.has(incident)) return;
    seen.add(incident);
    for (const { cause } of linksTo.get(incident.id) ?? []) visit(cause);
    ordered.push(incident);
  };
  incidents.forEach(visit);
  return ordered;
}

function planSteps(
  { severity, remediation: steps }: Incident,
  prefix: number,
  risky: ReadonlySet<unknown>,
): PlannedStep[] {
  let skippedChange: string | undefined;
  let hasChangeToVerify = false;
  const whyHeld = (command: string, effect: Effect) => {
    if (hasPlaceholder(command)) return 'fill in the <placeholder> first';
    if (risky.has(command)) return 'it is not safe to run unreviewed';
    if (effect === 'changes' && severity === 'info') return 'nothing is broken, so this change is yours to choose';
    if (effect === 'attends') return 'it could block the script, so run it yourself';
    if (effect !== 'reads' && skippedChange) return `it follows step ${skippedChange}`;
    return effect === 'waits' && !hasChangeToVerify ? 'it waits for a change that you make by hand' : undefined;
  };
  const planned = steps.map((step, index): PlannedStep => {
    const number = `${prefix}.${index + 1}`;
    if (!step.command) {
      hasChangeToVerify = false;
      if (step.risk !== 'safe') skippedChange ??= number;
      return { ...step, number };
    }
    const effect = effectOf(step.command);
    const held = whyHeld(step.command, effect);
    if (effect === 'changes' && !held) hasChangeToVerify = true;
    if (held && (effect === 'changes' || step.risk !== 'safe')) skippedChange ??= number;
    return { ...step, number, effect, held };
  });
  const lastChange = planned.findLastIndex(({ effect, held }) => effect === 'changes' && !held);
  return planned.map((step, index) => ({
    ...step,
    isLast: step.effect === 'waits' && !step.held && index > lastChange,
  }));
}

/** Orders the remedies, and decides which commands run. Each command has one home: where it runs, if it does. */
export function planOf(incidents: readonly Incident[]): PlannedIncident[] {
  const allSteps = incidents.flatMap(({ remediation }) => remediation);
  const risky = new Set(allSteps.filter(({ risk }) => risk !== 'safe').map(({ command }) => command));
  const plan = causesFirst(incidents).map((incident, index) => ({
    incident,
    steps: planSteps(incident, index + 1, risky),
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
      return home === step ? step : { ...step, sameAs: home.number };
    }),
  }));
}
