import { shortId } from '../../diagnosis/one-incident.js';
import type { Setting } from '../../diagnosis/remediation.js';
import type { Remediation } from '../../diagnosis/report.js';
import { viewFlags } from '../../remedies/command.js';
import { args, commandLine, cozy, joined } from '../../support/shell.js';
import { count } from '../../support/words.js';

/** Shows the incident, or without one all that are open, as this run saw them. */
export function doctorCommand(setting: Setting = {}, incident?: { id: string }): string | undefined {
  const words = incident ? args`doctor show ${shortId(incident.id)}` : args`doctor`;
  return commandLine(cozy(joined(words, viewFlags(setting))), setting.target);
}

/** How a destination keeps a cluster's text from meaning anything to it. */
export interface Quoting {
  comment(text: string): string;
  /** Undefined for a command that cannot be shown as it is. */
  command(line: string): string | undefined;
}

/**
 * One entry a step, for a block that is pasted whole: from the first step that needs a decision on, only reads are live.
 * Steps build on each other, so they end before a command that cannot be shown.
 */
export function pasteable(steps: readonly Remediation[], quoting: Quoting): string[] {
  const entries: string[] = [];
  let isHolding = false;
  for (const step of steps) {
    // A step of an older report says neither what it does nor what it is, and is held.
    const { effect, operation }: Partial<Remediation> = step;
    const needsDecision =
      step.risk !== 'safe' || step.onlyIf !== undefined || (effect !== 'read' && effect !== 'write');
    isHolding ||= needsDecision;
    const isLive = !isHolding || (operation?.type === 'read' && !needsDecision);
    const command = step.command && quoting.command(step.command);
    if (step.command && !command) break;
    const comment = `# ${entries.length + 1}. (${step.risk}) ${quoting.comment(step.description)}`;
    entries.push(command ? `${comment}\n${isLive ? '' : '# '}${command}` : comment);
  }
  return entries;
}

/** The first entries, and a comment that counts the steps after them. */
export function blockOf(entries: readonly string[], total: number): string {
  const left = total - entries.length;
  const rest = left > 0 ? [`# cozy doctor show gives ${count(left, 'more step')}.`] : [];
  return [...entries, ...rest].join('\n');
}
