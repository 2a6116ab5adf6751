import { FORCED, MANUAL } from '../../facts/platform/artifacts.js';
import { FLUX, OPERATOR } from '../../facts/platform/components.js';
import { isWatcherSilent, lacksOperator, packageSourceOf } from '../../facts/platform/generator-stage.js';
import type { Stuck } from '../../facts/platform/generator-stage.js';
import type { Run } from '../../facts/run.js';
import type { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import { nameOf } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { compareText } from '../../support/collections.js';
import { formatTime } from '../../support/time.js';
import { mergePatch, requestReconcile, restart, selectedBy, statusPatch } from '../changes.js';
import type { Selection } from '../operation.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilCondition, untilResolved, untilRolledOut } from '../waits.js';
import { logsOf, wakeSteps } from './components.js';

/** Too many to name in a command. */
const isMany = (generators: readonly ArtifactGenerator[]) => generators.length > 4;

/** Picks by their state, which leaves out the Ready and the failed. */
const stuckIn = (namespace: string | undefined): Selection => ({
  namespace,
  columns: ['.status.conditions[?(@.type=="Ready")].reason'],
  where: `$3=="<none>" || $3=="Progressing" || $3=="${FORCED}"`,
});

function verify(generators: readonly ArtifactGenerator[], what: string, snapshot: Snapshot): Step {
  const [only] = generators.length === 1 ? generators : [];
  const source = only && packageSourceOf(snapshot, only);
  return step(
    `Wait for ${source ? nameOf(source) : what} to be Ready. Releases that waited retry by themselves.`,
    isMany(generators) ? untilResolved(5) : untilCondition(source ?? generators, 'Ready', 2),
  );
}

const replaceFlux = (what: string): Step[] => [
  step(`Read what source-watcher logs about ${what}.`, logsOf(FLUX, 'source-watcher')),
  disruptive(
    'Restart Deployment flux, in which source-watcher is a container. That interrupts running Helm actions of the platform, and every source is fetched and built again.',
    restart(FLUX),
    { onlyIf: 'source-watcher has not begun to rebuild within a minute' },
  ),
  step('Wait until the flux pod runs.', untilRolledOut(FLUX)),
];

/** For generators of one namespace. */
export function generatorRemedy(stuck: readonly Stuck[], run: Run): Step[] {
  const { now, snapshot } = run;
  const generators = stuck
    .map(({ generator }) => generator)
    .sort((a, b) => compareText(a.metadata.name, b.metadata.name));
  const [first] = generators;
  const what = first && generators.length === 1 ? nameOf(first) : `the ${generators.length} generators`;
  const selection = stuckIn(first?.metadata.namespace);
  const request = requestReconcile(generators, run);
  const marker = {
    type: 'Ready',
    status: 'False',
    reason: FORCED,
    message: MANUAL,
    lastTransitionTime: formatTime(now),
  };
  return [
    step(
      `Set Ready to False on ${what}, which source-watcher takes as a reason to rebuild.`,
      selectedBy(statusPatch(generators, { conditions: [marker] }), selection),
    ),
    step(
      `Ask source-watcher for a pass over ${what}. It rebuilds only if Ready was set to False first.`,
      // kubectl annotate takes no name after its pairs, which is where a pipeline puts it.
      isMany(generators)
        ? selectedBy(mergePatch(generators, { metadata: { annotations: request.entries } }), selection)
        : request,
    ),
    ...(stuck.some((one) => lacksOperator(one, snapshot))
      ? wakeSteps(snapshot, OPERATOR, 'It has stopped working, and only it passes Ready on to the PackageSource.')
      : []),
    ...(stuck.some(isWatcherSilent) ? replaceFlux(what) : []),
    verify(generators, what, snapshot),
  ];
}
