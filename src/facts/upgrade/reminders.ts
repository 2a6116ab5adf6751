import { isCrossed } from './path.js';
import { LegacyEtcdCluster } from '../../resources/kinds/upgrade.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Run } from '../run.js';
import type { Steps } from './path.js';

/** A hazard that no object shows. */
export interface Reminder {
  readonly steps: Exclude<Steps, 'every'>;
  readonly text: string;
  /** Leaves it out where the objects prove it moot. */
  isMoot?(snapshot: Snapshot): boolean;
}

export const REMINDERS: readonly Reminder[] = [
  {
    steps: ['1.5.0'],
    text: 'MetalLB serves its metrics over HTTPS only. Update any scrape configuration of your own.',
  },
  {
    steps: ['1.5.0'],
    text: 'Tenant clusters with the Flux add-on need Kubernetes 1.33 or later too.',
  },
  {
    steps: ['1.6.0'],
    text: 'Migration 50 also needs Secret cozy-velero/cozy-backups-creds to snapshot etcd. The doctor reads no Secrets: see that it exists.',
    isMoot: (snapshot) => snapshot.knowsAll(LegacyEtcdCluster) && snapshot.all(LegacyEtcdCluster).length === 0,
  },
  {
    steps: ['1.6.0'],
    text: 'Inside tenant clusters, a hand-made StorageClass named like a LINSTOR class (often "replicated") blocks the CSI release. Remove it first.',
  },
  {
    steps: ['1.6.0'],
    text: 'From now on, deleting an application such as ClickHouse, Qdrant, OpenBAO or a tenant module deletes its volumes too.',
  },
  {
    steps: ['1.7.0'],
    text: 'Before a node moves to Talos 1.14.2, add drbd_transport_tcp to its machine.kernel.modules. Without it DRBD reaches no peer.',
  },
  {
    steps: ['1.7.0'],
    text: 'Read the log of Job cozy-system/cozystack-migration-hook as soon as the migrations end. Their warnings are there, and it may not last.',
  },
  {
    steps: ['1.7.0'],
    text: 'After its next restart, a VM that cannot live-migrate is shut down by a node drain instead of blocking it.',
  },
];

export const remindersFor = (run: Run): Reminder[] =>
  REMINDERS.filter((reminder) => isCrossed(run, reminder.steps) && !reminder.isMoot?.(run.snapshot));
