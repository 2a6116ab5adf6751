import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { historyOf } from '../../resources/release-state.js';
import { platformValues } from '../../snapshot/installation.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { rejectionIn } from './rejections.js';
import type { Rejection, RejectionClass } from './rejections.js';

/** What a release is rendered from: its own values, those that the platform hands to every chart, and the chart. */
export type Input = 'values' | 'platform' | 'chart';

export interface FaultyInput {
  /** Those that can be at fault, likeliest first. */
  readonly suspects: readonly [Input, ...Input[]];
  /** The sentence that rules out the others. */
  readonly because?: string;
}

const PLATFORM_KEY = /\b_(cluster|namespace)\b/;
const FRACTION_OF_A_MILLI = /must be a whole number of milli CPUs/;

/** cozy-lib divides each CPU limit by the ratio, and up to 1.6.2 does not round the request. */
export const isRatioAtFault = (message: string): boolean => FRACTION_OF_A_MILLI.test(message);

export const cpuRatioOf = (snapshot: Snapshot): number | undefined =>
  platformValues(snapshot)
    .map(({ resources }) => Number(resources?.cpuAllocationRatio))
    .find((ratio) => ratio > 0);

const takesPlatformValues = ({ spec }: HelmRelease) =>
  spec?.valuesFrom?.some(({ name }) => name === 'cozystack-values') ?? false;

const hasOwnValues = ({ spec }: HelmRelease) =>
  spec?.values !== undefined || (spec?.valuesFrom ?? []).some(({ name }) => name !== 'cozystack-values');

/** What differs between the last revision that worked and the attempt that fails. */
function changedInputs(release: HelmRelease): FaultyInput | undefined {
  const { lastAttemptedRevision: chart, lastAttemptedConfigDigest: config } = release.status ?? {};
  const good = historyOf(release).find(({ status }) => status === 'deployed' || status === 'superseded');
  if (!good?.chartVersion || !good.configDigest || !chart || !config) return undefined;
  const isNewChart = chart !== good.chartVersion;
  if (config === good.configDigest) {
    const because = `Its values are those of revision ${good.version}, which worked; only the chart changed, from ${good.chartVersion} to ${chart}.`;
    return isNewChart ? { suspects: ['chart'], because } : undefined;
  }
  if (isNewChart) return undefined;
  const sameChart = `Its chart is that of revision ${good.version}, which worked`;
  if (!takesPlatformValues(release)) return { suspects: ['values'], because: `${sameChart}; its values changed.` };
  // The digest covers both kinds of values. Only a release that was never edited tells them apart for certain.
  return release.metadata.generation === 1 || !hasOwnValues(release)
    ? { suspects: ['platform'], because: `${sameChart}, and its own values did not change; those of the platform did.` }
    : { suspects: ['values', 'platform'], because: `${sameChart}; its own values or the platform's changed.` };
}

function byClass(release: HelmRelease, rejection: Rejection | undefined): FaultyInput {
  const others: [Input, ...Input[]] = takesPlatformValues(release) ? ['platform', 'chart'] : ['chart'];
  // The schema and the chart's own guards judge values, and say which.
  if (rejection?.is === 'schema' || rejection?.is === 'chart-guard') return { suspects: ['values'] };
  const changed = changedInputs(release);
  if (changed) return changed;
  if (!hasOwnValues(release)) return { suspects: others, because: 'It sets no values of its own.' };
  return { suspects: rejection?.is === 'template' ? ['chart', 'values'] : ['values', ...others] };
}

const ABOUT_INPUT = new Set<RejectionClass>([
  'chart-guard',
  'schema',
  'template',
  'invalid',
  'denied',
  'immutable',
  'shrink',
]);

/** Whether an error objects to what was rendered, and not to the state of the cluster. */
export function isAboutInput(message: string): boolean {
  const rejection = rejectionIn(message);
  return rejection !== undefined && ABOUT_INPUT.has(rejection.is);
}

/** Whether an error alone shows that the release's own values are refused. */
export const isAboutOwnValues = (message: string): boolean =>
  ['schema', 'chart-guard', 'shrink'].includes(rejectionIn(message)?.is ?? '') &&
  !PLATFORM_KEY.test(message) &&
  !isRatioAtFault(message);

/** Which input of a release made it render what the error objects to. It reads PLATFORM_VALUES_NEEDS. */
export function faultyInputOf(release: HelmRelease, message: string, snapshot: Snapshot): FaultyInput {
  if (isRatioAtFault(message) && takesPlatformValues(release)) {
    const ratio = cpuRatioOf(snapshot);
    return {
      suspects: ['platform'],
      because: `The chart divides a CPU amount by the platform's resources.cpuAllocationRatio${ratio ? `, which is ${ratio},` : ''} and does not round the result.`,
    };
  }
  const [key] = PLATFORM_KEY.exec(message) ?? [];
  if (key) return { suspects: ['platform'], because: `The error is about ${key}, which Secret cozystack-values sets.` };
  return byClass(release, rejectionIn(message));
}
