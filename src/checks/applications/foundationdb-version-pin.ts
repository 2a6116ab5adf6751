import type { Run } from '../../facts/run.js';
import { mergePatch } from '../../remedies/changes.js';
import { get } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { versionCaveat } from '../../remedies/version-caveat.js';
import { untilResolved } from '../../remedies/waits.js';
import { FoundationDBCluster } from '../../resources/kinds/applications.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { annotationOf, isDeleting, pathOf } from '../../resources/object.js';
import { isAtLeast, parseVersion } from '../../resources/version.js';
import type { Version } from '../../resources/version.js';
import { migrationStamp, STAMP_NEED } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import { releaseOf } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const PIN_MIGRATION = 60;
const DEFAULT_LINE = '7.3';
const OFFERED_LINES = ['7.3', '7.4'];

const lineOf = (version: Version | undefined) => version && `${version.major}.${version.minor}`;
const valueVersion = (value: string | number | null | undefined) => parseVersion(String(value ?? ''));

/** What the migration noted, by release. Nothing clears it, so it is only evidence. */
const migrationNotes = derived((snapshot) => {
  const notes = annotationOf(migrationStamp(snapshot), `cozystack.io/migration-${PIN_MIGRATION}-needs-attention`);
  return new Map(notes?.split(',').map((note) => [note.split('=')[0]?.trim(), note.slice(note.indexOf('=') + 1)]));
});

/** Undefined if neither the version nor the migration stamp was read. */
function isPinned({ version, snapshot }: Run): boolean | undefined {
  if (version) return isAtLeast(version, '1.7');
  const next = Number(migrationStamp(snapshot)?.data?.version);
  return Number.isNaN(next) ? undefined : next > PIN_MIGRATION;
}

function judge(cluster: FoundationDBCluster, release: HelmRelease, run: Run): Omit<Verdict, 'evidence'> | undefined {
  const name = `FoundationDB ${pathOf(cluster)}`;
  const deployed = parseVersion(cluster.spec?.version);
  const running = parseVersion(cluster.status?.runningVersion) ?? deployed;
  const stored = valueVersion(release.spec?.values?.cluster?.version);
  const chosen = lineOf(valueVersion(release.spec?.values?.version)) ?? DEFAULT_LINE;
  const line = lineOf(running) ?? chosen;
  const health = step(`See that ${name} is available, fully replicated and reconciled.`, get(cluster)`-o wide`);
  const refusedRender = [findingsOn(release, 'release-failed', 'release-loop')];
  const caveat = versionCaveat(run);
  const patchValues = (values: object) => (caveat ? undefined : mergePatch(release, { spec: { values } }));
  const settled = step(`Wait until the values of ${name} agree with its chart.`, untilResolved(15));
  if (line === '7.1') {
    return {
      severity: 'critical',
      summary: `${name} runs ${running?.text}, which this release of Cozystack can no longer manage.`,
      remedy: [
        health,
        disruptive(
          `Move the data of ${name} to a new instance, as no upgrade in place is supported. Keep cluster.version in its values: that key blocks a jump to 7.3.`,
        ),
      ],
      symptoms: refusedRender,
    };
  }
  const dropKey = { cluster: { version: null } };
  if (stored && lineOf(stored) !== chosen) {
    const values = { version: `v${line}`, ...(lineOf(stored) !== line && dropKey) };
    return {
      severity: 'warning',
      summary: `The values of ${name} name both ${stored.text} and line ${chosen}, so its chart refuses to render.`,
      remedy: [
        health,
        disruptive(
          `Make the values of ${name} name only the running line, ${line}. The cluster then moves to that line's pinned patch, up or down.`,
          OFFERED_LINES.includes(line) ? patchValues(values) : undefined,
        ),
        settled,
      ],
      symptoms: refusedRender,
    };
  }
  const isAbove = (one: Version | undefined) =>
    one && deployed && lineOf(one) === lineOf(deployed) && one.patch > deployed.patch;
  const higher = [running, stored].find(isAbove);
  if (!higher) return undefined;
  return {
    severity: 'warning',
    summary: `${name} ${higher === running ? 'is being' : 'was'} downgraded from ${higher.text} to the chart's pinned ${deployed?.text}.`,
    remedy: [
      health,
      stored &&
        chosen === line &&
        disruptive(
          `Remove cluster.version, which the chart now ignores, from the values of ${name}. That starts a Helm upgrade, which changes no version.`,
          patchValues(dropKey),
        ),
    ],
  };
}

export const foundationdbVersionPin = defineCheck({
  id: 'foundationdb-version-pin',
  area: 'applications',
  title: "FoundationDB conflicts with the chart's pin",
  explanation: {
    detects:
      'On 1.7 or later, a FoundationDB cluster that was downgraded to the pinned patch of its line, that runs 7.1, or whose values name two different lines.',
    why: 'Through 1.6 the chart deploys values.cluster.version. From 1.7 values.version picks a line and the chart picks the patch. The migration leaves the old key in place, where it no longer selects anything.',
    lookAlikes: 'A cluster that is on the pin or moved up to it. Before 1.7, cozy doctor upgrade reports the hazard.',
    remedy:
      "Check the cluster's health, make values.version name the running line, and drop the old key. A 7.1 cluster must be moved to a new instance.",
    never:
      'Do not patch the FoundationDBCluster: the next Helm upgrade undoes it. On 7.1, do not drop cluster.version: it is what blocks a jump to 7.3.',
  },
  examines: [need(FoundationDBCluster)],
  requires: [need(HelmRelease)],
  consults: [STAMP_NEED],
  subjects: ({ snapshot }) => snapshot.all(FoundationDBCluster),
  examine(cluster, context) {
    const release = releaseOf(context.snapshot, cluster);
    const verdict = release && !isDeleting(cluster) && judge(cluster, release, context);
    if (!release || !verdict) return undefined;
    const pinned = isPinned(context);
    if (pinned === undefined) context.note("The Cozystack version is unknown, so FoundationDB's pin went unchecked.");
    if (!pinned) return undefined;
    const { version, cluster: old } = release.spec?.values ?? {};
    const caveat = versionCaveat(context);
    const noted = migrationNotes(context.snapshot).get(pathOf(release));
    return {
      ...verdict,
      evidence: [
        `The values have version ${version ?? 'unset'} and cluster.version ${old?.version ?? 'unset'}.`,
        `The cluster has spec.version ${cluster.spec?.version ?? 'unset'} and runs ${cluster.status?.runningVersion ?? 'no reported version'}.`,
        noted && `Migration ${PIN_MIGRATION} noted ${noted}.`,
        caveat && `${caveat}, so check its chart before you change the values.`,
      ],
    };
  },
});
