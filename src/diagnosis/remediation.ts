import { commandOf, viewFlags } from '../remedies/command.js';
import type { Setting as CommandSetting } from '../remedies/command.js';
import { effectOf, isChange } from '../remedies/operation.js';
import { highest } from '../remedies/risk.js';
import type { Step } from '../remedies/step.js';
import { groupBy, present } from '../support/collections.js';
import type { Maybe } from '../support/collections.js';
import { args, commandLine, cozy, joined } from '../support/shell.js';
import type { Target } from '../support/shell.js';
import { shortId } from './one-incident.js';
import type { Remediation } from './report.js';

export interface Setting extends CommandSetting {
  readonly target?: Target;
}

function identityOf({ description, operation, again }: Step): string {
  const command = commandOf(operation);
  return `${again ? description : ''}\n${(command && commandLine(command)) ?? description}`;
}

/** One step for each command. Where several ask for it, the most cautious of them decides its risk and condition. */
export const distinctSteps = (steps: readonly Maybe<Step>[]): Step[] =>
  [...groupBy(present(steps), identityOf).values()].map((same) =>
    same.reduce((kept, other) => ({
      ...kept,
      risk: highest(kept.risk, other.risk),
      onlyIf: kept.onlyIf || other.onlyIf,
      standsAlone: kept.standsAlone && other.standsAlone,
    })),
  );

export const remediationOf = (steps: readonly Step[], setting: Setting): Remediation[] =>
  steps.map(({ description, operation, risk, onlyIf, standsAlone }) => {
    const command = commandOf(operation, setting);
    const line = command && commandLine(command, setting.target);
    return {
      // The condition is in the sentence too, so that no reader of a report can miss it.
      description: onlyIf
        ? `Only if ${onlyIf}: ${description.replace(/^./, (first) => first.toLowerCase())}`
        : description,
      ...(line && { command: line }),
      risk,
      effect: effectOf(operation),
      ...(onlyIf && { onlyIf }),
      ...(standsAlone && { standsAlone }),
      operation: { type: operation.type, targets: operation.targets },
    };
  });

export function fixCommandFor(id: string, steps: readonly Step[], setting: Setting): string | undefined {
  const targets = steps.flatMap(({ operation }) => (isChange(operation) ? operation.targets : []));
  if (targets.length === 0) return undefined;
  // Under -n, `fix` changes nothing outside the namespace, and a platform's cause lies there.
  const isLocal = targets.some(({ namespace }) => namespace === setting.namespace);
  const view = viewFlags(isLocal ? setting : { ...setting, namespace: undefined });
  return commandLine(cozy(joined(args`doctor fix ${shortId(id)}`, view)), setting.target);
}
