import { gzipSync } from 'node:zlib';
import type { Report } from '../../diagnosis/report.js';

/** A ConfigMap holds 1 MiB. This much stays below that even in base64, as kubectl prints it. */
export const ROOM = 750_000;
/** Smaller files stay plain, so that kubectl shows them. */
const PLAIN_UP_TO = 200_000;

/** Text under its own name, or gzip under the name with `.gz`. */
export interface Entry {
  readonly key: string;
  readonly content: string | Buffer;
}

export const sizeOf = ({ content }: Entry): number => Buffer.byteLength(content);

export function pack(name: string, text: string, room = ROOM): Entry {
  const isSmall = Buffer.byteLength(text) <= Math.min(PLAIN_UP_TO, room);
  return isSmall ? { key: name, content: text } : { key: `${name}.gz`, content: gzipSync(text) };
}

const withNote = (report: Report, cut: string) => ({
  ...report,
  truncated: true,
  notes: [...report.notes, `Cut to fit a ConfigMap: ${cut}. The summary counts all; cozy doctor prints all.`],
});

/** The worst incidents with their first findings, and no reference to anything left out. */
function firstOf(report: Report, most: number): Report {
  const shown = report.incidents.slice(0, most);
  const each = Math.floor(most / Math.max(1, shown.length));
  const ids = new Set(shown.flatMap(({ id, findings }) => [id, ...findings.slice(0, each)]));
  const kept = (list: readonly string[]) => list.filter((id) => ids.has(id));
  return {
    ...report,
    incidents: shown.map((incident) => ({
      ...incident,
      findings: kept(incident.findings),
      roots: kept(incident.roots),
      contributesTo: kept(incident.contributesTo),
      tenants: incident.tenants.slice(0, most),
      applications: incident.applications.slice(0, most),
    })),
    findings: report.findings
      .filter(({ id }) => ids.has(id))
      .map((finding) => ({ ...finding, causedBy: kept(finding.causedBy) })),
    ignored: [],
  };
}

/** The report, then ever smaller cuts of it, each saying what it lacks. */
function* cutsOf(report: Report): Generator<Report> {
  yield report;
  const bare = { ...report, findings: report.findings.map((one) => ({ ...one, evidence: [], remediation: [] })) };
  yield withNote(bare, 'the findings have no evidence or steps');
  for (let most = report.findings.length; most > 0;) {
    most = Math.floor(most / 2);
    const part = firstOf(bare, most);
    const incidents = `${part.incidents.length} of ${report.incidents.length} incidents`;
    const findings = `${part.findings.length} of ${report.findings.length} findings`;
    yield withNote(part, `it holds ${incidents} and ${findings}, without evidence or ignored findings`);
  }
}

/** As much of the report as fits. Undefined if the room is too small even for its summary. */
export function packReport(name: string, report: Report, room: number): Entry | undefined {
  for (const cut of cutsOf(report)) {
    const entry = pack(name, JSON.stringify(cut), room);
    if (sizeOf(entry) <= room) return entry;
  }
  return undefined;
}
