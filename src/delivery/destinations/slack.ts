import { shortId } from '../../diagnosis/one-incident.js';
import type { Remediation } from '../../diagnosis/report.js';
import { present } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { formatDuration } from '../../support/time.js';
import { count, listOf, printable, shorten } from '../../support/words.js';
import { hasEnded } from '../outbox.js';
import { blockOf, pasteable } from './commands.js';
import type { Quoting } from './commands.js';
import { CHANGE_WORDS, tally } from './message.js';
import type { ChangeInDetail, Message } from './message.js';

/** Slack splits a longer text into several messages, even in the middle of a code block. */
export const SLACK_LIMIT = 4000;
const ROOM_TO_SAY_MORE = 150;
const LONGEST_COMMAND = 300;
const ICONS = { critical: ':red_circle:', warning: ':warning:', info: ':information_source:' };

const escape = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Slack cannot escape its markup, so text from a cluster goes where there is none: in code, without backticks. */
const inert = (text: string) => escape(printable(text).replaceAll('`', "'"));
const code = (text: string, longest = 300) => `\`${inert(shorten(text, longest))}\``;

const QUOTING: Quoting = { comment: inert, command: (line) => (line.includes('`') ? undefined : escape(line)) };

/** A command is given whole or not at all. */
function commandSpan(line: string | undefined): string | undefined {
  const quoted = line && QUOTING.command(line);
  return quoted && quoted.length <= LONGEST_COMMAND ? `\`${quoted}\`` : undefined;
}

function factsOf(change: ChangeInDetail): Maybe<string>[] {
  const { type, severity, firstSeen, at, since, move, findingCount = 0, tenants = [], explains = [] } = change;
  const lasted = (start: string) => `for ${formatDuration(Date.parse(at) - Date.parse(start))}`;
  if (hasEnded(change)) return [`was ${severity} ${lasted(firstSeen)}`];
  const start = since ?? (type === 'reminder' && firstSeen);
  return [
    start ? `${severity} ${lasted(start)}` : severity,
    change.settling ? 'its fix is applied and settling' : move && `the ${move}'s move`,
    findingCount > 1 && count(findingCount, 'finding'),
    tenants.length > 0 && code(listOf(tenants, 3), 100),
    explains.length > 0 && `the cause of ${code(listOf(explains.map(shortId), 3))}`,
  ];
}

function headline(change: ChangeInDetail): string {
  const icon = hasEnded(change) ? ':white_check_mark:' : ICONS[change.severity];
  const lead = `${icon} *${CHANGE_WORDS[change.type].toUpperCase()}*`;
  const [show, fix] = [change.showCommand, change.fixCommand].map(commandSpan);
  return present([
    present([lead, ...factsOf(change), code(shortId(change.id))]).join(' · '),
    code(change.title),
    show && `Details: ${show}`,
    fix && `Fix: ${fix}`,
  ]).join('\n');
}

/** Steps build on each other, so they are given from the first on. */
function stepsWithin(steps: readonly Remediation[], room: number): string {
  for (const entries = pasteable(steps, QUOTING); entries.length > 0; entries.pop()) {
    const block = `\n\`\`\`\n${blockOf(entries, steps.length)}\n\`\`\``;
    if (block.length <= room) return block;
  }
  return '';
}

/** Names as many changes as fit, most urgent first, and spends the remaining room on their fixes. */
export function slackText(message: Message): string {
  const { cluster, changes, openIncidents, notChecked = [], waiting, notice } = message;
  const listing = commandSpan(message.doctorCommand) ?? 'cozy doctor';
  const head = `*cozy doctor* on ${code(cluster, 100)}: ${tally(changes)}`;
  const foot = present([
    `${count(openIncidents, 'incident')} open.`,
    notChecked.length > 0 && `${count(notChecked.length, 'check')} could not be completed.`,
    waiting && `${count(waiting, 'more change')} will come with the next run.`,
    notice && code(notice, 250),
  ]).join(' ');
  let room = SLACK_LIMIT - ROOM_TO_SAY_MORE - listing.length - head.length - foot.length;
  const named: { change: ChangeInDetail; text: string }[] = [];
  for (const change of changes) {
    const text = `\n\n${headline(change)}`;
    if (text.length > room) break;
    room -= text.length;
    named.push({ change, text });
  }
  const body = named.map(({ change, text }) => {
    const steps = stepsWithin(change.remediation ?? [], room);
    room -= steps.length;
    return text + steps;
  });
  const unnamed = changes.slice(named.length);
  const more =
    unnamed.length > 0
      ? `\n\n… and ${unnamed.length} more: ${tally(unnamed)}. Run ${listing} for all that are open.`
      : '';
  return `${head}${body.join('')}${more}\n\n${foot}`;
}
