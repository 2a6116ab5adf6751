import { shortId } from '../../diagnosis/one-incident.js';
import { resourceName } from '../../diagnosis/report.js';
import { groupBy, present } from '../../support/collections.js';
import { BLIND, isBlindness } from '../blindness.js';
import { leadOf } from '../state.js';
import type { AlertIdentity, OpenIncident, State } from '../state.js';

type Labels = AlertIdentity['labels'];

// The word that Cozystack's own rules use.
const SEVERITY_LABELS = { critical: 'critical', warning: 'warning', info: 'informational' };

/** They follow from the cluster's name alone, so a run can end this alert without a record of it. */
export const blindLabels = (cluster: string): Labels => ({
  alertname: 'CozyDoctorBlind',
  cluster,
  incident: BLIND,
  severity: 'critical',
  move: 'operator',
  service: 'cozy-doctor',
  exported_instance: cluster,
});

/** Alerta hands labels to Slack and Telegram as markup. */
const plain = (name: string) => name.replace(/[^a-z0-9 ./:-]/gi, '-');

function labelsOf(incident: OpenIncident, cluster: string): Labels {
  if (isBlindness(incident)) return blindLabels(cluster);
  const { id, severity, tenant, move = 'operator', members } = incident;
  const lead = leadOf(incident);
  const others = members.filter(({ root, id }) => root && id !== lead?.id).length;
  const subject = present([lead && plain(resourceName(lead.resource)), others > 0 && `and ${others} more`]);
  const marks = present([cluster, shortId(id), severity, tenant && plain(tenant), `${move}'s move`]);
  return {
    alertname: 'CozyDoctorIncident',
    cluster,
    incident: id,
    severity: SEVERITY_LABELS[severity],
    move,
    ...(tenant && { tenant: plain(tenant) }),
    service: 'cozy-doctor',
    // Cozystack forwards alerts to Alerta, whose messages say only "EVENT on INSTANCE". Those two are its identity
    // too, so the instance names all that replaces an alert: else the old one's end would close the new one.
    ...(lead && { check: lead.check, event: lead.check }),
    exported_instance: `${subject.join(' ')} (${marks.join(', ')})`,
  };
}

/** Other labels would page again, so they are kept unless they now reach the wrong people. */
const stillServe = (old: Labels, fresh: Labels) =>
  old.cluster === fresh.cluster &&
  old.severity === fresh.severity &&
  (old.move !== 'tenant' || fresh.move === 'tenant') &&
  (old.tenant === undefined || old.tenant === fresh.tenant);

/** Gives an open incident's alert, with the labels under which it already fires, if it does. */
export function alertsIn({ alerts = [] }: State, cluster: string): (incident: OpenIncident) => AlertIdentity {
  const byIncident = groupBy(alerts, ({ labels }) => labels.incident);
  return (incident) => {
    const fresh = labelsOf(incident, cluster);
    const firing = byIncident.get(incident.id)?.findLast(({ labels }) => stillServe(labels, fresh));
    return { labels: firing?.labels ?? fresh, startsAt: incident.firstSeen, summary: incident.title };
  };
}
