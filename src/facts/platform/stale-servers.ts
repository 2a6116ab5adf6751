import { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import type { Run } from '../run.js';
import { changesOf, serversOf, shapesOf } from './api-config.js';
import type { Change, Server } from './api-config.js';
import { API_CONFIG } from './api-restart.js';

/** What a server's own hash leaves open: C and D cover the annotations, A and B only the specs. */
function missedBy({ hash, startedAt }: Server, changes: readonly Change[], run: Run): Change[] {
  const { snapshot, age } = run;
  const limits = run.limitsOf(API_CONFIG);
  const shapes = shapesOf(snapshot, hash);
  if (shapes.includes('C') || shapes.includes('D')) return [];
  return changes.filter(
    ({ part, time }) =>
      (shapes.length === 0 || part === 'annotations') &&
      age(time) > limits.settle &&
      age(startedAt) - age(time) > limits.startMargin,
  );
}

export interface StaleServer extends Server {
  readonly missed: readonly Change[];
}

/** The api pods that started before a write to a definition. */
export function staleServers(run: Run): StaleServer[] {
  const changes = run.snapshot.all(ApplicationDefinition).flatMap(changesOf);
  return serversOf(run.snapshot)
    .map((server) => ({ ...server, missed: missedBy(server, changes, run) }))
    .filter(({ missed }) => missed.length > 0);
}
