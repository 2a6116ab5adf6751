import { sharedIncidents } from '../../../src/diagnosis/fleet.js';
import type { FleetCluster, FleetReport } from '../../../src/diagnosis/fleet.js';
import { finding, incident, report, step } from './report.js';

export const fleetOf = (...clusters: FleetCluster[]): FleetReport => ({
  schemaVersion: 1,
  clusters,
  shared: sharedIncidents(clusters),
});

const loop = (context: string) => {
  const remediation = [step('safe', `kubectl --context ${context} -n cozy-metallb get helmrelease metallb`)];
  return incident([finding('release-loop', 'cozy-metallb/metallb', { severity: 'critical', remediation })], {
    id: 'aaaaaa111111',
  });
};
const own = incident([finding('pods-failing', 'tenant-a/db')], { id: 'bbbbbb222222' });
const at = (context: string) => ({ context, command: `cozy doctor --context ${context}` });

/** A cluster of each kind of row. Two share an incident. */
export const MIXED_FLEET = fleetOf(
  { ...at('calm'), report: report() },
  {
    ...at('dim'),
    report: report([], { notChecked: [{ check: 'node-down', reason: 'cannot list nodes: forbidden' }] }),
  },
  { ...at('dead'), error: 'Nothing listens there.', nextStep: 'Check the VPN.' },
  { ...at('ams'), report: report([loop('ams'), own]) },
  { ...at('fra'), report: report([loop('fra')]) },
);
