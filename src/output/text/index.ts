import { findingsByIncident, resourceName } from '../../diagnosis/report.js';
import type { Incident, Report } from '../../diagnosis/report.js';
import { present } from '../../support/collections.js';
import { count, listOf, shorten, shortenMiddle } from '../../support/words.js';
import type { RenderOptions } from '../index.js';
import { allClear, extentText, gapsOf } from '../wording.js';
import { writeHeadline, writeIncident } from './incident.js';
import { MARKS, Page } from './page.js';
import { writeSection } from './sections.js';

const MOST = { inFull: 10, headlines: 20, notices: 5, gaps: 6 };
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

function writeBriefly(page: Page, incidents: readonly Incident[], limit: number, noun: string): void {
  if (incidents.length > 0) page.gap();
  for (const incident of incidents.slice(0, limit))
    writeHeadline(page, { ...incident, title: shortenMiddle(incident.title, 220) });
  if (incidents.length > limit) page.line(`… ${count(incidents.length - limit, `more ${noun}`)} (--verbose shows all)`);
}

function writeIncidents(page: Page, report: Report): void {
  const { verbose } = page.options;
  const findingsOf = findingsByIncident(report);
  const titles = new Map(report.incidents.map(({ id, title }) => [id, `"${shorten(title, 50)}"`]));
  const loud = report.incidents.filter(({ severity, early }) => severity !== 'info' || early);
  // Notices are the point of a page about one object, or of an upgrade; elsewhere they would bury the faults.
  const showsNotices = (report.sections !== undefined || report.focused) && report.incidents.length <= 3;
  const inFull = verbose || showsNotices ? report.incidents : loud.slice(0, MOST.inFull);
  for (const incident of inFull) {
    writeIncident(page, incident, findingsOf(incident), present(incident.contributesTo.map((id) => titles.get(id))));
  }
  if (verbose || showsNotices) return;
  writeBriefly(page, loud.slice(MOST.inFull), MOST.headlines, 'incident');
  writeBriefly(page, report.incidents.slice(loud.length), report.sections ? MOST.headlines : MOST.notices, 'notice');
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

function writeFooter(page: Page, report: Report): void {
  const { incidents, findings, notChecked, ignored } = report;
  const early = incidents.filter((incident) => incident.early).length;
  const loud = incidents.filter(({ severity }) => severity !== 'info');
  const notices = incidents.length - loud.length - early;
  const healthy =
    notChecked.length > 0 ? `? ${allClear(report)}` : page.paint(`${MARKS.ok[0]} ${allClear(report)}`, 'green');
  const parts = present([
    loud.length > 0 ? count(loud.length, 'incident') : early === 0 && healthy,
    early > 0 && `${count(early, 'early fault')}, too young for an alarm`,
    notices > 0 && count(notices, 'notice'),
    ignored.length > 0 && `${ignored.length} ignored`,
    (loud.length > 0 || notChecked.length > 0) && `${notChecked.length} not checked`,
  ]);
  page.gap();
  const tally = parts.join(' · ');
  const more = loud.length > 0 ? `cozy doctor explain ${findings[0]?.check}` : '';
  if (more && tally.length + more.length + 3 <= page.options.width) page.line(`${tally} · ${more}`);
  else for (const line of present([tally, more])) page.paragraph('', line);
}

export function renderText(report: Report, options: RenderOptions): string {
  const page = new Page(options);
  writeHeader(page, report);
  for (const section of report.sections ?? []) writeSection(page, section);
  writeIncidents(page, report);
  writeGaps(page, report);
  writeNotes(page, report);
  writeFooter(page, report);
  return page.toString();
}
