import { commandOf } from '../remedies/command.js';
import type { Setting as CommandSetting } from '../remedies/command.js';
import { effectOf } from '../remedies/operation.js';
import { highest } from '../remedies/risk.js';
import type { Step } from '../remedies/step.js';
import { groupBy, present } from '../support/collections.js';
import type { Maybe } from '../support/collections.js';
import { commandLine } from '../support/shell.js';
import type { Target } from '../support/shell.js';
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
