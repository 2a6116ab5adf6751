import fc from 'fast-check';
import { expect } from 'vitest';
import { manifestOf, objectFiles } from '../../src/bundle/contents.js';
import type { Check } from '../../src/checks/check.js';
import { CHECKS } from '../../src/checks/index.js';
import { diagnose, planFor } from '../../src/diagnosis/diagnose.js';
import type { DiagnoseOptions } from '../../src/diagnosis/diagnose.js';
import type { Finding, Report } from '../../src/diagnosis/report.js';
import type { Kind } from '../../src/resources/kind.js';
import { SnapshotBuilder } from '../../src/snapshot/builder.js';
import type { Origin } from '../../src/snapshot/origin.js';
import { Snapshot } from '../../src/snapshot/snapshot.js';
import { BundleReader } from '../../src/sources/dump/bundle.js';
import { parseManifest } from '../../src/sources/dump/manifest.js';
import type { Manifest } from '../../src/sources/dump/manifest.js';
import { NOW } from './builders/object.js';
import type { Raw } from './builders/object.js';
import { damaged, expectSound } from './damage.js';
import { withUndeclaredReads } from './declared-reads.js';
import { withGivenEvidence } from './evidence.js';

const MOST_TO_DAMAGE = 100;
const DAMAGED_COPIES = Number(process.env.DAMAGED_COPIES ?? 4);

export interface Options extends Partial<DiagnoseOptions> {
  /** Kinds that the source was refused. Every other kind is complete. */
  unreadable?: Kind[];
  origin?: Partial<Origin>;
  /** What containers logged, by `NAMESPACE/POD/CONTAINER` or `NAMESPACE/POD/CONTAINER.previous`. */
  logs?: Record<string, string | Error>;
  /** What a pod or Service answers a check's `metrics` with, by `NAMESPACE/NAME` or `NAMESPACE/NAME:PORT`. */
  metrics?: Record<string, string | Error>;
}

/** Only what the chosen checks declare gets in. */
export function snapshotOf(objects: Raw[], { checks = CHECKS, unreadable = [], origin, ...options }: Options = {}) {
  const builder = new SnapshotBuilder(planFor({ checks, ...options }));
  for (const raw of objects) if (!unreadable.some((kind) => kind.is(raw as never))) builder.add(raw);
  for (const request of builder.plan.requests) {
    const refused = { state: 'unreadable', reason: `cannot list ${request.kind.resource}: forbidden` } as const;
    builder.record(request, unreadable.includes(request.kind) ? refused : { state: 'complete' });
  }
  const snapshot = builder.finish({ source: 'dump', name: 'test', time: NOW, clock: 'flag', ...origin });
  return withGivenEvidence(snapshot, { checks, ...options });
}

/** The snapshot written out as a bundle's files and read back. */
function throughBundle(snapshot: Snapshot, options: Options = {}): Snapshot {
  const files = objectFiles(snapshot);
  const manifest = JSON.stringify({ ...manifestOf(snapshot, files, '0.0.0'), namespace: options.namespace });
  const reader = new BundleReader(
    'test',
    parseManifest('test', manifest) as Manifest,
    planFor({ checks: CHECKS, ...options }),
  );
  for (const { path, pieces } of files) reader.add(path, Buffer.from([...pieces()].join('')));
  const { objects, readings, kinds } = reader.finish();
  return new Snapshot(objects, readings, snapshot.origin, kinds, snapshot.evidence);
}

/**
 * Diagnoses raw objects, by default with every check. The test fails if a bundle of the same objects
 * gives another report, or if they or damaged copies of them make a check throw or causes form a cycle.
 */
export function reportOf(objects: Raw[], options: Options = {}): Report {
  const snapshot = snapshotOf(objects, options);
  const [{ report }, undeclared] = withUndeclaredReads(options.checks ?? CHECKS, (checks) =>
    diagnose(snapshot, { ...options, checks }),
  );
  expect(undeclared, 'kinds that a check reads and does not declare').toEqual([]);
  const bundled = diagnose(throughBundle(snapshot, options), { checks: CHECKS, ...options }).report;
  expect(bundled, 'the report from a bundle').toEqual(report);
  expectSound(report);
  if (objects.length <= MOST_TO_DAMAGE) {
    const seed = JSON.stringify(objects).length;
    const survives = (copy: Raw[]) =>
      expectSound(diagnose(snapshotOf(copy, options), { checks: CHECKS, ...options, view: undefined }).report);
    fc.assert(fc.property(damaged(objects), survives), { seed, numRuns: DAMAGED_COPIES });
  }
  return report;
}

export const findingsOf = (check: Check, objects: Raw[], options: Options = {}) =>
  reportOf(objects, { checks: [check], ...options }).findings;

/** The one finding of a check; fails if there is none, or more. */
export function findingOf(check: Check, objects: Raw[], options: Options = {}): Finding {
  const findings = findingsOf(check, objects, options);
  expect(findings.map(brief)).toHaveLength(1);
  return findings[0] as Finding;
}

/** `critical release-loop web`, to compare findings as an exact set. */
export const brief = ({ severity, check, resource }: Finding) => `${severity} ${check} ${resource.name}`;

export const said = ({ summary, evidence }: Finding) => [summary, ...evidence].join('\n');

export const commandsOf = ({ remediation }: Pick<Finding, 'remediation'>) =>
  remediation.flatMap(({ command }) => command ?? []);

/** The checks of a finding's direct causes. */
export const causesOf = (report: Report, check: string) =>
  report.findings
    .filter((finding) => finding.check === check)
    .flatMap(({ causedBy }) => causedBy.map((id) => id.split(':')[0]));
