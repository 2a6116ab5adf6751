import type { Remediation } from '../../diagnosis/report.js';
import { present } from '../../support/collections.js';
import { formatDuration } from '../../support/time.js';
import { count, listOf, printable, shorten } from '../../support/words.js';
import { hasEnded } from '../outbox.js';
import { CHANGE_WORDS, tally } from './message.js';
import type { ChangeInDetail, Message } from './message.js';

/** Slack splits a longer text into several messages, even in the middle of a code block. */
export const SLACK_LIMIT = 4000;
const ROOM_TO_SAY_MORE = 150;
const ICONS = { critical: ':red_circle:', warning: ':warning:', info: ':information_source:' };

const escape = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Slack cannot escape its markup, so text from a cluster goes where there is none: in code, without backticks. */
const inert = (text: string) => escape(printable(text).replaceAll('`', "'"));
const code = (text: string, longest = 300) => `\`${inert(shorten(text, longest))}\``;

function headline(change: ChangeInDetail): string {
  const { type, id, severity, title, firstSeen, at, findingCount = 0, tenants = [], explains = [] } = change;
  const facts = hasEnded(change)
    ? [`was ${severity} for ${formatDuration(Date.parse(at) - Date.parse(firstSeen))}`]
    : [
        severity,
        findingCount > 1 && count(findingCount, 'finding'),
        tenants.length > 0 && code(listOf(tenants, 3), 100),
        explains.length > 0 && `the cause of ${code(listOf(explains, 3))}`,
      ];
  const icon = hasEnded(change) ? ':white_check_mark:' : ICONS[severity];
  const lead = `${icon} *${CHANGE_WORDS[type].toUpperCase()}*`;
  return `${[lead, ...present(facts), code(id, 20)].join(' · ')}\n${code(title)}`;
}

/** Steps build on each other, so they are given from the first on, and a command whole or not at all. */
function stepsWithin(steps: readonly Remediation[], room: number): string {
  // The block is pasted whole, so from the first step that needs a decision on, only reads are live.
  const firstHeld = steps.findIndex(
    ({ risk, effect, onlyIf }) => risk !== 'safe' || onlyIf || !['read', 'write'].includes(effect),
  );
  const isLive = ({ operation }: Partial<Remediation>, index: number) =>
    firstHeld < 0 || index < firstHeld || operation?.type === 'read';
  const lines = steps.map((step, index) =>
    present([
      inert(`# ${index + 1}. (${step.risk}) ${step.description}`),
      step.command && `${isLive(step, index) ? '' : '# '}${escape(step.command)}`,
    ]).join('\n'),
  );
  const unquotable = lines.findIndex((line) => line.includes('`'));
  for (let shown = unquotable < 0 ? lines.length : unquotable; shown > 0; shown--) {
    const rest = shown < lines.length && `# cozy doctor prints ${count(lines.length - shown, 'more step')}.`;
    const block = `\n${present(['```', ...lines.slice(0, shown), rest, '```']).join('\n')}`;
    if (block.length <= room) return block;
  }
  return '';
}

/** Names as many changes as fit, most urgent first, and spends the remaining room on their fixes. */
export function slackText({ cluster, changes, openIncidents, notChecked = [], notice }: Message): string {
  const head = `*cozy doctor* on ${code(cluster, 100)}: ${tally(changes)}`;
  const foot = present([
    `${count(openIncidents, 'incident')} open.`,
    notChecked.length > 0 && `${count(notChecked.length, 'check')} could not be completed.`,
    notice && code(notice, 250),
  ]).join(' ');
  let room = SLACK_LIMIT - ROOM_TO_SAY_MORE - head.length - foot.length;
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
      ? `\n\n… and ${unnamed.length} more: ${tally(unnamed)}. Run cozy doctor for all that are open.`
      : '';
  return `${head}${body.join('')}${more}\n\n${foot}`;
}
