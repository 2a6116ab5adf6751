import type { Incident, Remediation } from '../../diagnosis/report.js';
import { present, uniqueBy } from '../../support/collections.js';
import { messageOf } from '../../support/errors.js';
import { formatTime } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import type { AlertIdentity, OpenIncident, State } from '../state.js';
import { accountsIn } from './destination.js';
import type { Destination, News, Receipt } from './destination.js';
import type { Endpoint } from './endpoint.js';

/** Alerts that wait to be ended are dropped past this many. Alertmanager expires them by itself. */
const MOST_ENDED = 1000;

// The word that Cozystack's own rules use.
const SEVERITY_LABELS = { critical: 'critical', warning: 'warning', info: 'informational' };

/** Labels are an alert's identity, so they hold nothing that changes with the members. */
const identityOf = ({ id, severity, firstSeen, title }: OpenIncident, cluster: string): AlertIdentity => ({
  labels: {
    alertname: 'CozyDoctorIncident',
    cluster,
    incident: id,
    severity: SEVERITY_LABELS[severity],
    service: 'cozy-doctor',
    // Cozystack forwards alerts to Alerta, which tells those of one name apart by this label.
    exported_instance: `${cluster}/${id}/${severity}`,
  },
  startsAt: firstSeen,
  summary: title,
});

const keyOf = ({ labels }: AlertIdentity) => JSON.stringify(Object.entries(labels).sort());

function endedIn({ state, cluster }: News): AlertIdentity[] {
  const firing = new Set(state.incidents.map((incident) => keyOf(identityOf(incident, cluster))));
  return uniqueBy(state.alerts ?? [], keyOf).filter((alert) => !firing.has(keyOf(alert)));
}

const stepText = ({ description, command, risk }: Remediation, index: number) =>
  present([`${index + 1}. (${risk}) ${description}`, command]).join('\n');

function detailsOf({ partOf, title }: OpenIncident, incident: Incident | undefined) {
  if (partOf) return { description: `${title}\nThis is now a symptom of incident ${partOf}.` };
  if (!incident) return { description: `${title}\nIt is not yet known to be over.` };
  return {
    description: present([title, incident.explanation]).join('\n'),
    findings: String(incident.findings.length),
    remediation: incident.remediation.map(stepText).join('\n'),
    ...(incident.tenants.length > 0 && { tenants: listOf(incident.tenants, 20) }),
  };
}

/** One alert an open incident, renewed by every run. Replicas do not share alerts, so each is sent all. */
export class Alertmanager implements Destination {
  readonly name = 'Alertmanager';

  constructor(
    private readonly replicas: readonly Endpoint[],
    private readonly timeToLive: number,
  ) {}

  prepare(news: News): State {
    const firing = news.state.incidents.map((incident) => identityOf(incident, news.cluster));
    return { ...news.state, alerts: [...endedIn(news).slice(-MOST_ENDED), ...firing] };
  }

  async deliver(news: News, stop: AbortSignal): Promise<Receipt> {
    // Alertmanager judges these times by its own clock, so the diagnosis's clock will not do.
    const now = Date.now();
    const accountOf = accountsIn(news.report);
    const alert = ({ labels, startsAt, summary }: AlertIdentity, endsAt: number, details?: object) => ({
      labels,
      annotations: { summary, ...details },
      startsAt: formatTime(Math.min(Date.parse(startsAt), now)),
      endsAt: formatTime(endsAt),
    });
    const firing = news.state.incidents.map((open) =>
      alert(identityOf(open, news.cluster), now + this.timeToLive, detailsOf(open, accountOf(open))),
    );
    const ended = endedIn(news);
    await this.#post([...ended.map((one) => alert(one, now)), ...firing], stop);
    const done = new Set(ended.map(keyOf));
    return {
      outcome: `${firing.length} firing, ${ended.length} ended`,
      settle: (state) => ({ ...state, alerts: state.alerts?.filter((one) => !done.has(keyOf(one))) }),
    };
  }

  async #post(alerts: object[], stop: AbortSignal): Promise<void> {
    if (alerts.length === 0) return;
    const body = JSON.stringify(alerts);
    const results = await Promise.allSettled(
      this.replicas.map((one) =>
        one.send({ method: 'POST', path: '/api/v2/alerts', type: 'application/json', body }, stop),
      ),
    );
    const failures = results.flatMap((result, index) =>
      result.status === 'rejected'
        ? `${results.length > 1 ? `URL ${index + 1}: ` : ''}${messageOf(result.reason)}`
        : [],
    );
    if (failures.length > 0) throw new Error(failures.join('; '));
  }
}
