import { diagnose, planFor } from '../diagnosis/diagnose.js';
import type { DiagnoseOptions } from '../diagnosis/diagnose.js';
import type { Report } from '../diagnosis/report.js';
import { render } from '../output/index.js';
import { Evidence } from '../snapshot/evidence.js';
import { narrowed } from '../snapshot/narrow.js';
import { Snapshot } from '../snapshot/snapshot.js';
import { MANIFEST, METRICS_FILE } from '../sources/dump/manifest.js';
import { formatScrapes } from '../sources/dump/stored-metrics.js';
import type { Source } from '../sources/source.js';
import { formatTime } from '../support/time.js';
import { pack } from './archive.js';
import { manifestOf, objectFiles, removedFrom, toShare } from './contents.js';
import { bundleFile } from './file.js';
import type { BundleFile } from './file.js';
import { collectLogs } from './logs.js';

export interface BundleOptions {
  /** For the report. The snapshot may hold more than these checks read. */
  readonly diagnosis: DiagnoseOptions;
  readonly toolVersion: string;
  /** Where to collect logs from, if they are wanted. */
  readonly logsFrom?: Source;
  readonly onProgress?: (status: string) => void;
}

export interface Bundle {
  /** Of the folder inside, and by default of the file. */
  readonly name: string;
  readonly archive: Buffer;
  readonly report: Report;
  readonly objects: number;
  readonly logs: readonly BundleFile[];
}

function about(report: Report, hasLogs: boolean): string {
  const lines = [
    '## About this bundle',
    '',
    'To diagnose it again, as of its capture time, pass the archive or this folder to `cozy doctor --from`.',
    '',
    '- `report.html` and `report.json`: the report above, in full.',
    '- `objects/NAMESPACE/KIND.yaml`: the objects and Warning events. Cluster-scoped ones are in `objects/_cluster`.',
    ...(hasLogs
      ? ['- `logs/NAMESPACE/POD/`: the last lines of the pods and controllers that the findings involve.']
      : []),
    '- `metrics.json`, if there is one: the samples that checks read from exporters.',
    '- `manifest.json`: versions, how completely each kind was read, and checksums.',
    '',
    '### What was removed',
    '',
    ...removedFrom(report, hasLogs).map((sentence) => `- ${sentence}`),
  ];
  return `${lines.join('\n')}\n`;
}

export async function makeBundle(
  read: Snapshot,
  { diagnosis, toolVersion, logsFrom, onProgress }: BundleOptions,
): Promise<Bundle> {
  const shared = toShare(read, { namespace: diagnosis.namespace, name: diagnosis.clusterName });
  const { namespace, time } = shared.origin;
  // From what is in the bundle, so that the report can tell nothing that was withheld.
  const seen = narrowed(shared, planFor({ ...diagnosis, namespace }));
  const first = diagnose(seen, diagnosis);
  if (logsFrom) onProgress?.('logs');
  const { files: logs = [], quotable = [] } = logsFrom ? await collectLogs(logsFrom, { read, shared }, first) : {};
  const { scrapes } = shared.evidence;
  const quoting = () =>
    new Snapshot(seen.objects, seen.readings, seen.origin, seen.kinds, new Evidence(quotable, scrapes));
  const { report } = quotable.length > 0 ? diagnose(quoting(), diagnosis) : first;
  onProgress?.('packing');
  const files = [
    bundleFile('README.md', `${await render(report, 'markdown')}\n${about(report, logs.length > 0)}`),
    bundleFile('report.html', await render(report, 'html')),
    bundleFile('report.json', await render(report, 'json')),
    ...objectFiles(shared),
    ...(scrapes.length > 0 ? [bundleFile(METRICS_FILE, formatScrapes(scrapes))] : []),
    ...logs,
  ];
  const manifest = bundleFile(MANIFEST, `${JSON.stringify(manifestOf(shared, files, toolVersion), null, 2)}\n`);
  const name = `cozy-bundle-${namespace ? `${namespace}-` : ''}${formatTime(time).replace(/[-:]/g, '')}`;
  return { name, archive: await pack(name, [manifest, ...files], time), report, objects: shared.objects.length, logs };
}
