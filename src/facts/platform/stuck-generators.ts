import type { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { OPERATOR, outageOf } from './components.js';
import { packageSourceOf, unheardRequest } from './generator-stage.js';
import type { Stage } from './generator-stage.js';

export interface Stuck {
  readonly generator: ArtifactGenerator;
  readonly stage: Stage;
}

/** Whether source-watcher itself has stopped working, so that asking it again is unlikely to help. */
export const isWatcherSilent = ({ generator, stage }: Stuck): boolean =>
  stage === 'exhausted' || stage === 'unbuilt' || unheardRequest(generator) !== undefined;

/** Whether the cure needs cozystack-operator started too: only it copies Ready to the PackageSource. */
export const lacksOperator = ({ generator, stage }: Stuck, snapshot: Snapshot): boolean =>
  stage === 'abandoned' || Boolean(packageSourceOf(snapshot, generator) && outageOf(snapshot, OPERATOR));
