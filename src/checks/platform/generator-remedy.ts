import type { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { awk, forEachLine, kubectl, pipeline } from '../../support/shell.js';
import type { Command } from '../../support/shell.js';
import { formatTime } from '../../support/time.js';
import type { Run } from '../check.js';
import { disruptive, safe } from '../remedy.js';
import type { Step } from '../remedy.js';
import { FORCED, MANUAL } from './artifacts.js';
import { FLUX, logsOf, OPERATOR, outageOf, rollout, wake } from './components.js';
import { packageSourceOf, unheardRequest } from './generator-stage.js';
import type { Stage } from './generator-stage.js';

export interface Stuck {
  readonly generator: ArtifactGenerator;
  readonly stage: Stage;
}

const MOST_NAMES = 4;
const NAME_AND_REASON =
  'jsonpath={range .items[*]}{.metadata.name} {.status.conditions[?(@.type=="Ready")].reason}{"\\n"}{end}';

/** Names a few generators. Many are picked by their state, which leaves out the Ready and the failed. */
function commandsFor(stuck: readonly Stuck[], time: string): Record<'mark' | 'ask' | 'verify', Command> {
  const { namespace } = stuck[0]?.generator.metadata ?? {};
  const names = stuck.map(({ generator }) => generator.metadata.name).sort();
  const marker = {
    type: 'Ready',
    status: 'False',
    reason: FORCED,
    message: MANUAL,
    lastTransitionTime: time,
  };
  const patch = { status: { conditions: [marker] } };
  const request = `reconcile.fluxcd.io/requestedAt=${time}`;
  const mark = (named: string[]) =>
    kubectl`-n ${namespace} patch artifactgenerator ${named} --subresource=status --type=merge -p ${patch}`;
  if (names.length <= MOST_NAMES) {
    return {
      mark: mark(names),
      ask: kubectl`-n ${namespace} annotate artifactgenerator ${names} --overwrite ${request}`,
      verify: kubectl`-n ${namespace} wait artifactgenerator ${names} --for=condition=Ready --timeout=2m`,
    };
  }
  return {
    mark: pipeline(
      kubectl`-n ${namespace} get artifactgenerators -o ${NAME_AND_REASON}`,
      awk(`NF == 1 || $2 == "Progressing" || $2 == "${FORCED}" {print $1}`),
      forEachLine(mark([])),
    ),
    // A request alone rebuilds nothing, so it may go to all.
    ask: kubectl`-n ${namespace} annotate artifactgenerators --all --overwrite ${request}`,
    verify: kubectl`-n ${namespace} get artifactgenerators`,
  };
}

/** Whether source-watcher itself has stopped working, so that asking it again is unlikely to help. */
export const isWatcherSilent = ({ generator, stage }: Stuck): boolean =>
  stage === 'exhausted' || stage === 'unbuilt' || unheardRequest(generator) !== undefined;

/** Whether the cure needs cozystack-operator started too: only it copies Ready to the PackageSource. */
export const lacksOperator = ({ generator, stage }: Stuck, snapshot: Snapshot): boolean =>
  stage === 'abandoned' || Boolean(packageSourceOf(snapshot, generator) && outageOf(snapshot, OPERATOR));

/** For generators of one namespace. */
export function generatorRemedy(stuck: readonly Stuck[], { now, snapshot }: Run): Maybe<Step>[] {
  const { mark, ask, verify } = commandsFor(stuck, formatTime(now));
  const isSilent = stuck.some(isWatcherSilent);
  const [only] = stuck.length === 1 ? stuck : [];
  const source = only && packageSourceOf(snapshot, only.generator);
  return [
    safe('Set Ready to False, which source-watcher takes as a reason to rebuild.', mark),
    safe('Then wake source-watcher. Neither step works without the other.', ask),
    stuck.some((one) => lacksOperator(one, snapshot)) &&
      safe(
        'Start cozystack-operator anew: it has stopped, and only it passes Ready on to the PackageSource.',
        wake(snapshot, OPERATOR),
      ),
    isSilent && safe("If nothing changes within a minute, read source-watcher's log.", logsOf(FLUX, 'source-watcher')),
    isSilent &&
      disruptive(
        'Then replace the Flux pod, in which source-watcher is a container. That interrupts running Helm actions of the platform, and every source must be fetched and built again.',
        rollout('restart', FLUX),
      ),
    safe(
      'Verify. Releases that waited retry by themselves.',
      source ? kubectl`wait packagesource/${source.metadata.name} --for=condition=Ready --timeout=2m` : verify,
    ),
  ];
}
