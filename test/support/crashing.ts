import { defineCheck } from '../../src/checks/check.js';
import { showLog } from '../../src/remedies/reads.js';
import { step } from '../../src/remedies/step.js';
import { Node } from '../../src/resources/kinds/node.js';
import { Pod } from '../../src/resources/kinds/workloads.js';
import { refOf } from '../../src/resources/object.js';
import { need } from '../../src/snapshot/needs.js';
import { ago } from './builders/object.js';
import type { Raw } from './builders/object.js';
import { pod } from './builders/workloads.js';

export function crashingPod(path: string, status: Raw = {}, ...patches: Raw[]): Raw {
  const crashing = {
    name: 'main',
    ready: false,
    restartCount: 9,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 1, reason: 'Error', finishedAt: ago('1m') } },
    ...status,
  };
  const conditions = [{ type: 'Ready', status: 'False', lastTransitionTime: ago('1h') }];
  return pod(path, { status: { conditions, containerStatuses: [crashing] } }, ...patches);
}

/** A check of the second pass alone: it finds the pods with a container that is not ready, and asks for its log. */
export const askingCheck = (verdictOn: (pod) => object = () => ({}), more = {}) =>
  defineCheck({
    id: 'asking' as never,
    area: 'cluster',
    title: 'Asks for logs',
    explanation: {} as never,
    examines: [need(Pod)],
    consults: [need(Node)],
    subjects: ({ snapshot }) => snapshot.all(Pod),
    examine(subject) {
      const failing = subject.status?.containerStatuses?.find(({ ready }) => !ready);
      if (!failing) return undefined;
      return {
        severity: 'warning',
        summary: `${subject.metadata.name} fails.`,
        evidence: ['First.', 'Second.'],
        logs: [{ of: 'container', pod: refOf(subject), container: failing.name ?? '' }],
        remedy: [step('Read the log.', showLog(subject)), step('Mend it.')],
        ...verdictOn(subject),
      };
    },
    ...more,
  });
