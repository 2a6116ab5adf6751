import { shortId } from '../../diagnosis/one-incident.js';
import type { Incident } from '../../diagnosis/report.js';
import { present } from '../../support/collections.js';
import { listOf, printable } from '../../support/words.js';
import { isBlindness } from '../blindness.js';
import type { OpenIncident } from '../state.js';
import { blockOf, doctorCommand, pasteable } from './commands.js';
import { accountsIn } from './destination.js';
import type { News } from './destination.js';

// Alerta takes every annotation for a Python format string. It shows the description, and any other that holds a URL,
// as HTML, and its Telegram plugin puts the description between backticks. Other receivers would show entities as they are.
const LOOK_ALIKES: Readonly<Record<string, string>> = { '<': '‹', '>': '›', '{': '❴', '}': '❵', '`': "'" };
const PLACEHOLDER = /<([\w -]+)>/g;
// Python gives up at the first field that names no label, such as `{"spec"` or `{range .items}`, and Alerta keeps the text.
const MARKUP = /<[a-z/!?]|^[^{}]*(?:\{\{|\}\}|\{\w+[:!.[}])/i;

export const inert = (text: string): string => printable(text).replace(/[<>{}`]/g, (sign) => LOOK_ALIKES[sign] ?? '');

function shownCommand(line: string): string | undefined {
  const shown = line.replace(PLACEHOLDER, '‹$1›');
  return MARKUP.test(shown) ? undefined : shown;
}

function standingOf(open: OpenIncident, incident: Incident | undefined): string | undefined {
  if (isBlindness(open)) return 'Until it can, no alert of its own begins or ends.';
  if (open.partOf) return `This is now a symptom of incident ${shortId(open.partOf)}.`;
  if (!incident) return 'It is not yet known to be over.';
  return incident.settling ? 'Its fix is applied and settling.' : incident.explanation;
}

/** Gives what an open incident's alert says besides its summary. */
export function annotationsIn({ report, setting }: News): (open: OpenIncident) => Record<string, string | undefined> {
  const accountOf = accountsIn(report);
  return (open) => {
    const incident = accountOf(open);
    const show = incident && shownCommand(doctorCommand(setting, incident) ?? '');
    const fix = incident?.fixCommand && shownCommand(incident.fixCommand);
    const words = present([open.title, standingOf(open, incident)]).map(inert);
    const description = present([...words, show && `Details: ${show}`, fix && `Fix: ${fix}`]).join('\n');
    if (!incident) return { description };
    const { findings, remediation, tenants, since } = incident;
    return {
      description,
      show,
      fix,
      since,
      findings: String(findings.length),
      remediation: blockOf(pasteable(remediation, { comment: inert, command: shownCommand }), remediation.length),
      ...(tenants.length > 0 && { tenants: inert(listOf(tenants, 20)) }),
    };
  };
}
