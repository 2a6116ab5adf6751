import { FORCED, MANUAL } from '../../facts/platform/artifacts.js';
import { FLUX, OPERATOR } from '../../facts/platform/components.js';
import { isWatcherSilent, lacksOperator } from '../../facts/platform/stuck-generators.js';
import type { Stuck } from '../../facts/platform/stuck-generators.js';
import { packageSourceOf } from '../../facts/platform/generator-stage.js';
import type { Run } from '../../facts/run.js';
import type { Maybe } from '../../support/collections.js';
import { awk, forEachLine, kubectl, pipeline } from '../../support/shell.js';
import { formatTime } from '../../support/time.js';
import { disruptive, step } from '../step.js';
import type { Action, Step } from '../step.js';
import { logsOf, rollout, wake } from './components.js';

const MOST_NAMES = 4;
const NAME_AND_REASON =
  'jsonpath={range .items[*]}{.metadata.name} {.status.conditions[?(@.type=="Ready")].reason}{"\\n"}{end}';

/** Names a few generators. Many are picked by their state, which leaves out the Ready and the failed. */
function commandsFor(stuck: readonly Stuck[], time: string): Record<'mark' | 'ask' | 'verify', Action> {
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

/** For generators of one namespace. */
export function generatorRemedy(stuck: readonly Stuck[], { now, snapshot }: Run): Maybe<Step>[] {
  const { mark, ask, verify } = commandsFor(stuck, formatTime(now));
  const isSilent = stuck.some(isWatcherSilent);
  const [only] = stuck.length === 1 ? stuck : [];
  const source = only && packageSourceOf(snapshot, only.generator);
  return [
    step('Set Ready to False, which source-watcher takes as a reason to rebuild.', mark),
    step('Then wake source-watcher. Neither step works without the other.', ask),
    stuck.some((one) => lacksOperator(one, snapshot)) &&
      step(
        'Start cozystack-operator anew: it has stopped, and only it passes Ready on to the PackageSource.',
        wake(snapshot, OPERATOR),
      ),
    isSilent && step("If nothing changes within a minute, read source-watcher's log.", logsOf(FLUX, 'source-watcher')),
    isSilent &&
      disruptive(
        'Then replace the Flux pod, in which source-watcher is a container. That interrupts running Helm actions of the platform, and every source must be fetched and built again.',
        rollout('restart', FLUX),
      ),
    step(
      'Verify. Releases that waited retry by themselves.',
      source ? kubectl`wait packagesource/${source.metadata.name} --for=condition=Ready --timeout=2m` : verify,
    ),
  ];
}
