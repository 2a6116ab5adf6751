import type { Maybe } from '../support/collections.js';
import { hasPlaceholder } from '../support/shell.js';
import { byHand } from './changes.js';
import { commandOf } from './command.js';
import { isChange } from './operation.js';
import type { Operation } from './operation.js';
import { floorOf, highest } from './risk.js';
import type { Risk } from './risk.js';

export interface StepOptions {
  /** What a person must confirm first, as a clause: `node hv-2 is powered off`. Such a step never runs unattended. */
  readonly onlyIf?: Maybe<string>;
  /** It needs none of the steps before it, so it may run when they were skipped. */
  readonly standsAlone?: boolean;
  /** It repeats an earlier step's command on purpose. */
  readonly again?: boolean;
  /** What a tenant does instead, who has no right to run its command. */
  readonly tenantsWay?: { readonly description: string; readonly onlyIf?: string };
}

export interface Step extends StepOptions {
  /** An imperative sentence that names its object and reads alone. It says what the step costs, and who undoes it. */
  readonly description: string;
  readonly operation: Operation;
  readonly risk: Risk;
}

const withRisk =
  (least: Risk) =>
  (description: string, asked?: Maybe<Operation>, options: StepOptions = {}): Step => {
    const given = asked || byHand();
    // A placeholder that is left in would be stored as a value.
    const needsFilling = isChange(given) && hasPlaceholder(JSON.stringify(given));
    const operation = needsFilling ? byHand(commandOf(given), given.targets) : given;
    return { ...options, description, operation, risk: highest(least, floorOf(given)) };
  };

/** A step at the floor of its operation. Without an operation it is work for a person. */
export const step = withRisk('safe');
export const disruptive = withRisk('disruptive');
export const destructive = withRisk('destructive');
