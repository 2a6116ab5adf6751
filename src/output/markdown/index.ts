import { findingsByIncident, resourceName } from '../../diagnosis/report.js';
import type { Finding, Incident, Remediation, Report, Section } from '../../diagnosis/report.js';
import { present, unique } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { count, listOf, shorten } from '../../support/words.js';
import type { RenderOptions } from '../options.js';
import { sectionLines } from '../sections.js';
import { bylineOf, foldByCheck, gapsOf, reachOf, sampleOf, scopeOf, SIGNS, tableOf, verdictOf } from '../wording.js';
import { bullets, codeBlock, table, text } from './syntax.js';

// GitHub takes 65,536 characters in an issue. Each part has its share, so that no part can crowd out another.
const ROOM = { sections: 10_000, incidents: 34_000, headlines: 6_000, notChecked: 5_000, ignored: 3_000, notes: 3_000 };
const MOST_ROWS = 10;
const MOST_SECTION_ROWS = 30;

const blocks = (parts: readonly Maybe<string>[]) => present(parts).join('\n\n');
const more = (hidden: number, noun: string) =>
  hidden > 0 && `… ${count(hidden, `more ${noun}`)}; \`--verbose\` lists all.`;

function fix(steps: readonly Remediation[]): Maybe<string> {
  const items = steps.map(({ description, command, risk }, index) => {
    const marker = `${index + 1}. `;
    const block = command && codeBlock([command], 'sh', ' '.repeat(marker.length));
    return blocks([`${marker}**${risk}**: ${text(description)}`, block]);
  });
  return items.length > 0 && blocks(['**Fix**', ...items]);
}

class Document {
  readonly #findingsOf: (incident: Incident) => Finding[];
  readonly #titles: Map<string, string>;

  constructor(
    private readonly report: Report,
    private readonly verbose: boolean,
  ) {
    this.#findingsOf = findingsByIncident(report);
    this.#titles = new Map(report.incidents.map(({ id, title }) => [id, `"${shorten(title, 80)}"`]));
  }

  /** Writes the leading items that fit. */
  #fit<T>(items: readonly T[], room: number, write: (item: T) => string): string[] {
    const written: string[] = [];
    let left = this.verbose ? Infinity : room;
    for (const item of items) {
      const part = write(item);
      left -= part.length + 2;
      if (left < 0) break;
      written.push(part);
    }
    return written;
  }

  #few<T>(items: readonly T[], write: (shown: readonly T[]) => string, most = MOST_ROWS): Maybe<string> {
    const shown = this.verbose ? items : items.slice(0, most);
    return shown.length > 0 && blocks([write(shown), more(items.length - shown.length, 'line')]);
  }

  #list(heading: string, lines: readonly string[], room: number): Maybe<string> {
    const shown = this.#fit(lines, room, (line) => bullets([this.verbose ? line : shorten(line, 600)]));
    return lines.length > 0 && blocks([`## ${heading}`, shown.join('\n'), more(lines.length - shown.length, 'line')]);
  }

  #section(section: Section): string {
    const write = section.type === 'tree' ? (lines: readonly string[]) => codeBlock(lines, 'text') : bullets;
    const body =
      section.type === 'table'
        ? this.#few(section.rows, (rows) => table(section.headings, rows), MOST_SECTION_ROWS)
        : this.#few(sectionLines(section), write, 2 * MOST_SECTION_ROWS);
    return blocks([`## ${text(section.title)}`, body]);
  }

  #incident(incident: Incident): string {
    const findings = this.#findingsOf(incident);
    const roots = findings.slice(0, incident.roots.length);
    const symptoms = findings.slice(roots.length);
    const isGroup = unique(roots.map(({ resource }) => resourceName(resource))).length > 1;
    const { headings, rows } = tableOf(roots);
    const facts = roots.flatMap((root, index) => [...(index > 0 ? [root.summary] : []), ...root.evidence]);
    const others = present(incident.contributesTo.map((id) => this.#titles.get(id)));
    const inDepth = this.verbose ? (isGroup ? findings : symptoms) : [];
    return blocks([
      `## ${SIGNS[incident.severity]} ${incident.early ? 'EARLY' : incident.severity.toUpperCase()}: ${text(incident.title)}`,
      text([`Incident ${incident.id}`, ...bylineOf(incident, this.report.generatedAt)].join(' · ')),
      incident.explanation && text(incident.explanation),
      isGroup ? this.#few(rows, (shown) => table(headings, shown)) : this.#few(facts, bullets),
      isGroup && this.#few(sampleOf(roots), bullets),
      symptoms.length > 0 && '**Also causes**',
      this.#few(foldByCheck(symptoms), bullets),
      text(
        present([
          `Found by ${listOf(unique(roots.map(({ check }) => check)))}.`,
          reachOf(incident),
          others.length > 0 && `It also contributes to ${listOf(others, 3)}.`,
        ]).join(' '),
      ),
      fix(incident.remediation),
      incident.fixCommand && blocks(['To apply it:', codeBlock([incident.fixCommand], 'sh')]),
      ...inDepth.map(({ check, summary, evidence }) => blocks([`### ${check}: ${text(summary)}`, bullets(evidence)])),
    ]);
  }

  toString(): string {
    const { cluster, sections = [], incidents, ignored, notes } = this.report;
    const shownSections = this.#fit(sections, ROOM.sections, (section) => this.#section(section));
    const inFull = this.#fit(incidents, ROOM.incidents, (incident) => this.#incident(incident));
    const headlines = incidents.slice(inFull.length).map(({ id, severity, title }) => `${severity}: ${title} (${id})`);
    const gaps = gapsOf(this.report).map(({ checks, reason }) => `${listOf(checks, 10)}: ${reason}`);
    const setAside = ignored.map(({ check, resource, reason }) => `${check} on ${resourceName(resource)}: ${reason}`);
    return `${blocks([
      `# cozy doctor: ${text(shorten(cluster.name, 200))}`,
      `**${verdictOf(this.report)}**`,
      text(shorten(scopeOf(this.report), 300)),
      ...shownSections,
      more(sections.length - shownSections.length, 'section'),
      ...inFull,
      this.#list(count(headlines.length, 'more incident'), headlines, ROOM.headlines),
      this.#list('Not checked', gaps, ROOM.notChecked),
      this.#list('Ignored', setAside, ROOM.ignored),
      this.#list('Notes', notes, ROOM.notes),
    ])}\n`;
  }
}

/** GitHub's Markdown. Unless verbose, it fits into one issue. */
export const renderMarkdown = (report: Report, { verbose = false }: Partial<RenderOptions> = {}): string =>
  new Document(report, verbose).toString();
