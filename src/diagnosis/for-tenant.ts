import { isTenantSight, tenantRoleOf } from '../facts/applications/tenant-sight.js';
import type { TenantRole } from '../facts/applications/tenant-sight.js';
import { acts, handOver, stepsForTenant } from '../remedies/applications/tenant-steps.js';
import { isChange } from '../remedies/operation.js';
import type { Step } from '../remedies/step.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { unique } from '../support/collections.js';
import type { Diagnosis } from './diagnosis.js';
import { remediationOf } from './remediation.js';
import type { Setting } from './remediation.js';
import { REASON_SEPARATOR } from './report.js';
import type { Incident, NotChecked } from './report.js';

const OUT_OF_SIGHT = 'a tenant is forbidden to read some of what they examine';
const NOTE =
  'This is what a tenant can see: applications, their pods, monitors and events. Releases, volumes, logs, nodes and the platform take an operator.';

/** Dozens of refused kinds are one fact to a tenant. The report's `unread` still names each. */
const foldRefusals = ({ check, reason }: NotChecked): NotChecked => ({
  check,
  reason: unique(
    reason.split(REASON_SEPARATOR).map((one) => (/: forbidden$|^\d+ more$/.test(one) ? OUT_OF_SIGHT : one)),
  ).join(REASON_SEPARATOR),
});

function withinRights(incident: Incident, steps: readonly Step[], role: TenantRole, setting: Setting) {
  const { fixCommand, ...rest } = incident;
  const allowed = stepsForTenant(steps, role, setting.namespace);
  const canMend = incident.move === 'tenant' && allowed.some(acts);
  // Advice about no object may need any right. What changes the tenant's own objects stays, with its condition.
  const own = allowed.filter(({ operation }) => operation.type !== 'wait' && operation.targets.length > 0);
  const isFault = incident.severity !== 'info' || incident.early;
  const kept = canMend ? allowed : [...own, ...(isFault ? [handOver(setting.namespace)] : [])];
  const told: Incident = {
    ...rest,
    move: canMend ? 'tenant' : 'operator',
    remediation: remediationOf(kept, { ...setting, incident: incident.id }),
    ...(fixCommand && kept.some(({ operation }) => isChange(operation)) && { fixCommand }),
  };
  return { incident: told, steps: kept };
}

/** For a snapshot read with a tenant's rights, leaves only the steps that its role can take. */
export function forTenant(diagnosis: Diagnosis, snapshot: Snapshot, setting: Setting): Diagnosis {
  if (!isTenantSight(snapshot)) return diagnosis;
  const { report } = diagnosis;
  const role = tenantRoleOf(snapshot, setting.namespace);
  const told = report.incidents.map((one) => withinRights(one, diagnosis.steps.get(one.id) ?? [], role, setting));
  const incidents = told.map(({ incident }) => incident);
  const offered = new Set(incidents.flatMap(({ remediation }) => remediation.map(({ description }) => description)));
  return {
    ...diagnosis,
    report: {
      ...report,
      incidents,
      findings: report.findings.map((finding) => ({
        ...finding,
        remediation: finding.remediation.filter(({ description }) => offered.has(description)),
      })),
      notChecked: report.notChecked.map(foldRefusals),
      notes: [...report.notes, NOTE],
    },
    logOrders: [],
    steps: new Map(told.map(({ incident, steps }) => [incident.id, steps])),
  };
}
