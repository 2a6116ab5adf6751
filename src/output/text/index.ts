import { findingsByIncident, resourceName } from '../../diagnosis/report.js';
import type { Incident, Report } from '../../diagnosis/report.js';
import { count, listOf } from '../../support/words.js';
import type { RenderOptions } from '../options.js';
import { extentText, gapsOf } from '../wording.js';
import { writeIncident } from './incident.js';
import { Page } from './page.js';
import { writeSection } from './sections.js';
import { writeTriage } from './triage.js';

const MOST = { ofMany: 3, onAPage: 10, gaps: 6 };
const CLOCKS = {
  flag: '--now',
  server: "the server's clock",
  capture: 'capture time',
  file: "the file's time",
  present: "this machine's clock",
};

function writeHeader(page: Page, report: Report): void {
  page.paragraph('', extentText(report, report.cluster.name), { style: 'bold' });
  page.paragraph('', `As of ${report.generatedAt} (${CLOCKS[report.clock]})`, { style: 'dim' });
}

/** The incidents that are told in full. The others have their line in the triage list. */
function worstOf({ incidents, sections, focused, incident }: Report): readonly Incident[] {
  // Notices are the point of a page about one object, or of an upgrade; elsewhere they would bury the faults.
  if (incident || ((sections || focused) && incidents.length <= MOST.ofMany)) return incidents;
  const faults = incidents.filter(({ severity, early }) => severity !== 'info' || early);
  if (sections) return faults.slice(0, MOST.onAPage);
  return faults.length > MOST.ofMany + 1 ? faults.slice(0, MOST.ofMany) : faults;
}

function writeIncidents(page: Page, report: Report): void {
  const findingsOf = findingsByIncident(report);
  for (const incident of page.options.verbose ? report.incidents : worstOf(report))
    writeIncident(page, incident, findingsOf(incident), report);
}

function writeGaps(page: Page, report: Report): void {
  const { verbose } = page.options;
  const gaps = gapsOf(report);
  if (gaps.length === 0) return;
  const shown = verbose ? gaps : gaps.slice(0, MOST.gaps);
  page.gap();
  page.line(page.paint('? NOT CHECKED', 'yellow', 'bold'));
  for (const { reason, checks } of shown)
    page.paragraph('  - ', `${listOf(checks, verbose ? Infinity : 1)}: ${reason}`);
  if (shown.length < gaps.length)
    page.line(`  … ${count(gaps.length - shown.length, 'more reason')} (--verbose lists all)`);
}

function writeNotes(page: Page, { ignored, notes }: Report): void {
  const { verbose } = page.options;
  page.gap();
  for (const { check, resource, reason } of verbose ? ignored : [])
    page.paragraph('Ignored: ', `${check} on ${resourceName(resource)}: ${reason}`, { hang: 2 });
  for (const note of notes) {
    // A note may end in a command, which must not be wrapped.
    const [, text = note, command] = /^(.*?:) ((?:kubectl|cozy) .*)$/.exec(note) ?? [];
    page.paragraph('', `Note: ${text}`, { hang: 2, style: 'dim' });
    if (command) page.line(`  ${page.paint(command, 'dim')}`);
  }
}

export function renderText(report: Report, options: RenderOptions): string {
  const page = new Page(options);
  writeHeader(page, report);
  for (const section of report.sections ?? []) writeSection(page, section);
  // Of one incident, the fix is what must be left on the screen.
  const parts = report.incident ? [writeGaps, writeNotes, writeIncidents] : [writeIncidents, writeGaps, writeNotes];
  for (const write of parts) write(page, report);
  writeTriage(page, report);
  return page.toString();
}
