import type { Pod } from '../../resources/kinds/workloads.js';
import type { Run, RunWithLimits } from '../run.js';
import type { PullFailure } from './pull-causes.js';
import type { Placement } from './placement.js';
import type { ProbeFailure } from './probes.js';

export const POD_THRESHOLDS = {
  failing: { default: '5m', meaning: 'How long a pod may crash, lack its image or configuration, or be refused.' },
  unscheduled: { default: '10m', meaning: 'How long a pod may wait for a node.' },
  unready: { default: '15m', meaning: 'How long a pod may be starting or unready for any other reason.' },
  restarts: {
    default: 3,
    meaning: 'Restarts of an unready container, or failed pods of a Job, that count as crashing.',
  },
  lastRestart: { default: '10m', meaning: 'How recent the last of those restarts must be.' },
  manyRestarts: { default: 10, meaning: 'Restarts that count against a container even while it is ready.' },
  restartPeriod: { default: '6h', meaning: 'The longest time between those restarts, on average.' },
  failedJob: { default: '24h', meaning: 'How long a failed one-off Job is a warning before it becomes a notice.' },
} as const;
export type PodContext = RunWithLimits<keyof typeof POD_THRESHOLDS>;

/** Most telling first. */
const FAULT_TYPES = [
  'memory',
  'crash',
  'image',
  'configuration',
  'unscheduled',
  'starting',
  'unready',
  'ended',
  'stranded',
] as const;

/** When a fault began, and for how long from then a healthy pod may show the same. */
export interface Onset {
  readonly since?: string;
  readonly grace?: number;
}

export interface MissingReference {
  readonly kind: 'Secret' | 'ConfigMap' | 'ServiceAccount';
  readonly name: string;
  /** The object exists, and lacks this key. */
  readonly key?: string;
}

export interface PodFault extends Onset {
  readonly pod: Pod;
  readonly type: (typeof FAULT_TYPES)[number];
  /** A few words for a summary. */
  readonly brief: string;
  /** The rest, in the kubelet's or the scheduler's words. */
  readonly detail?: string;
  /** Further sentences, shown for the most telling fault alone. */
  readonly facts?: readonly string[];
  readonly container?: string;
  readonly probe?: ProbeFailure;
  readonly pull?: PullFailure;
  readonly missing?: MissingReference;
  readonly placement?: Placement;
}

export const isYoung = ({ since, grace = 0 }: Onset, { age }: Run): boolean => age(since) < grace;

export const mostTellingFirst = (a: PodFault, b: PodFault): number =>
  FAULT_TYPES.indexOf(a.type) - FAULT_TYPES.indexOf(b.type);

/** The faults that have outlasted their grace, or else the young ones, most telling first. */
export function ripest(faults: readonly PodFault[], run: Run): PodFault[] {
  const overdue = faults.filter((fault) => !isYoung(fault, run));
  return (overdue.length > 0 ? overdue : faults).toSorted(mostTellingFirst);
}
