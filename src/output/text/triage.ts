import { shortId } from '../../diagnosis/one-incident.js';
import type { Incident, Report } from '../../diagnosis/report.js';
import { groupBy, present, unique } from '../../support/collections.js';
import { count, listOf, shorten } from '../../support/words.js';
import { allClear, answerOf, durationOf, explainHint, whomOf } from '../wording.js';
import { MARKS, widthOf } from './page.js';
import type { Page } from './page.js';

/** With the counts and the hint, the list fits a screen of 24 lines. */
const MOST_LINES = 17;
const MOST_NOTICES = 5;
const LONGEST_WHOM = 16;
const OWN_NAMESPACE = /(?<= )(?:tenant|cozy)-[a-z0-9-]+\/(?=[a-z0-9])/g;

const isFault = ({ severity, early }: Incident) => severity !== 'info' || early === true;
const checkOf = ({ roots }: Incident) => roots[0]?.split(':')[0] ?? '';

function tallyOf(page: Page, report: Report): string {
  const { incidents, notChecked, ignored } = report;
  const classes = groupBy(incidents, ({ severity, early }) => (early ? 'early' : severity));
  const tell = (name: Incident['severity'] | 'early', noun: string, plural?: string) => {
    const size = classes.get(name)?.length;
    return size && count(size, noun, plural);
  };
  const clear =
    notChecked.length > 0 ? `? ${allClear(report)}` : page.paint(`${MARKS.ok[0]} ${allClear(report)}`, 'green');
  const hasFault = incidents.some(isFault);
  return present([
    answerOf(report) ?? (!hasFault && clear),
    tell('critical', 'critical', 'critical'),
    tell('warning', 'warning'),
    tell('early', 'early fault'),
    tell('info', 'notice'),
    ignored.length > 0 && `${ignored.length} ignored`,
    (hasFault || notChecked.length > 0) && `${notChecked.length} not checked`,
  ]).join(' · ');
}

/** Where they do not all fit, each kind of fault gets a line, whatever its severity, before any gets a second. */
function fitting(incidents: readonly Incident[], mostNotices: number): Incident[] {
  const faults = incidents.filter(isFault);
  const notices = incidents.filter((one) => !isFault(one)).slice(0, mostNotices);
  const firsts = [...groupBy(faults, (one) => `${one.severity} ${checkOf(one)}`).values()].map(([first]) => first);
  const chosen = new Set(unique([...firsts, ...faults, ...notices]).slice(0, MOST_LINES));
  return incidents.filter((one) => chosen.has(one));
}

function cutTo(text: string, width: number): string {
  let cut = shorten(text, width);
  for (let length = width; widthOf(cut) > width; length--) cut = shorten(text, length);
  return cut + ' '.repeat(width - widthOf(cut));
}

function writeLines(page: Page, incidents: readonly Incident[], now: string): void {
  const rows = incidents.map((incident) => ({
    incident,
    whom: shorten(whomOf(incident), LONGEST_WHOM),
    age: incident.settling ? 'settling' : (durationOf(incident, now) ?? ''),
  }));
  const widest = (column: 'whom' | 'age') => rows.reduce((most, row) => Math.max(most, row[column].length), 0);
  const [whomWidth, ageWidth] = [widest('whom'), widest('age')];
  const room = Math.max(12, page.options.width - '✖ 93a1d0 '.length - whomWidth - ageWidth - 3);
  for (const { incident, whom, age } of rows) {
    const [sign, style] = MARKS[incident.severity];
    // The next column says whose it is, and the line is short.
    const what = incident.title.replace(OWN_NAMESPACE, '').replace(/\.$/, '');
    const rest = page.paint(`${whom.padEnd(whomWidth)} ${age}`.trimEnd(), 'dim');
    page.line(`${page.paint(sign, style)} ${page.paint(shortId(incident.id), 'bold')} ${cutTo(what, room)}  ${rest}`);
  }
}

/** The report's last screen: the counts, and a line for each incident. */
export function writeTriage(page: Page, report: Report): void {
  const { incidents, generatedAt, sections } = report;
  const shown = page.options.verbose ? incidents : fitting(incidents, sections ? MOST_LINES : MOST_NOTICES);
  const isShown = new Set(shown);
  const others = [...groupBy(incidents, (one) => (isShown.has(one) ? undefined : checkOf(one)))];
  page.gap();
  page.paragraph('', tallyOf(page, report));
  writeLines(page, shown, generatedAt);
  const kinds = others.map(([check, all]) => `${check} (${all.length})`);
  if (kinds.length > 0)
    page.paragraph('… ', `${incidents.length - shown.length} more with --verbose: ${listOf(kinds, 2)}`);
  const [first] = incidents;
  if (!first) return;
  const { showCommand = 'cozy doctor show ID' } = page.options;
  const hints = present([!report.incident && !report.canReboot && showCommand, explainHint(checkOf(first))]);
  const together = hints.join(' · ');
  // A command is never wrapped.
  const lines = widthOf(together) > page.options.width ? hints : present([together]);
  for (const line of lines) page.line(page.paint(line, 'dim'));
}
