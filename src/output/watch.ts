import { findingsByIncident, resourceName } from '../diagnosis/report.js';
import type { Finding, Incident, NotChecked, Report } from '../diagnosis/report.js';
import { groupBy } from '../support/collections.js';
import { count, listOf } from '../support/words.js';
import type { RenderOptions } from './options.js';
import { writeIncident } from './text/incident.js';
import { renderText } from './text/index.js';
import { Page } from './text/page.js';
import type { Style } from './text/page.js';
import { gapsOf, verdictOf } from './wording.js';
import { renderYaml } from './yaml.js';

export interface Change {
  /** Those that began with this look. Their findings are in `new` too. */
  readonly incidents: readonly Incident[];
  readonly new: readonly Finding[];
  readonly worse: readonly Finding[];
  readonly better: readonly Finding[];
  readonly resolved: readonly Finding[];
  /** Checks that could be completed before, and now cannot. */
  readonly notChecked: readonly NotChecked[];
  readonly checkedAgain: readonly string[];
}

export type WatchEvent = { readonly at: string } & (
  | { readonly type: 'report'; readonly report: Report }
  | { readonly type: 'change'; readonly change: Change; readonly report: Report }
  | { readonly type: 'lost'; readonly reason: string }
  | { readonly type: 'back' }
);

const MOST_IN_FULL = 3;

function writeChange(page: Page, change: Change, report: Report): void {
  const { verbose } = page.options;
  const write = (label: string, style: Style, text: string) =>
    page.paragraph(`  ${page.paint(label.padEnd(10), style)}  `, text);
  const list = (label: string, style: Style, findings: readonly Finding[], tell: (finding: Finding) => string) => {
    for (const [check, all] of groupBy(findings, (finding) => finding.check)) {
      const names = all.map(({ resource }) => resourceName(resource));
      const folded = `${check} on ${count(all.length, 'object')}: ${listOf(names, 2)}`;
      for (const text of verbose || all.length <= MOST_IN_FULL ? all.map(tell) : [folded]) write(label, style, text);
    }
  };
  const inFull = change.incidents.filter(
    ({ severity, early }, index) => verbose || ((severity !== 'info' || early) && index < MOST_IN_FULL),
  );
  const told = new Set(inFull.flatMap(({ findings }) => findings));
  const withSeverity = ({ severity, summary }: Finding) => `${severity}: ${summary}`;
  list(
    '+ new',
    'red',
    change.new.filter(({ id }) => !told.has(id)),
    withSeverity,
  );
  list('↑ worse', 'red', change.worse, withSeverity);
  list('↓ better', 'yellow', change.better, withSeverity);
  list('✔ resolved', 'green', change.resolved, ({ check, resource }) => `${check} on ${resourceName(resource)}`);
  for (const { checks, reason } of gapsOf(change)) write('? unknown', 'yellow', `${listOf(checks, 3)}: ${reason}`);
  if (change.checkedAgain.length > 0) write('✔ checked', 'green', listOf(change.checkedAgain, 3));
  const findingsOf = findingsByIncident(report);
  for (const incident of inFull) {
    writeIncident(page, incident, findingsOf(incident), report);
    page.gap();
  }
}

function asText(event: WatchEvent, options: RenderOptions): string {
  if (event.type === 'report') return renderText(event.report, options);
  const page = new Page(options);
  const heading = (text: string) =>
    page.paragraph(`${page.paint(event.at, 'dim')}  `, text, { hang: 2, style: 'bold' });
  if (event.type === 'lost') heading(`${event.reason} Still trying.`);
  if (event.type === 'back') heading('Looking again.');
  if (event.type === 'change') {
    heading(verdictOf(event.report));
    writeChange(page, event.change, event.report);
  }
  return `\n${page.toString()}`;
}

function asData(event: WatchEvent): object {
  if (event.type !== 'change') return event;
  return { type: event.type, at: event.at, summary: event.report.summary, ...event.change };
}

/** The formats in which one piece of output can follow another. */
export const WATCH_RENDERERS: Partial<Record<string, (event: WatchEvent, options: RenderOptions) => string>> = {
  text: asText,
  json: (event) => `${JSON.stringify(asData(event))}\n`,
  yaml: (event) => `---\n${renderYaml(asData(event))}`,
};
