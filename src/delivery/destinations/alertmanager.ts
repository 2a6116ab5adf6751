import { uniqueBy } from '../../support/collections.js';
import { messageOf } from '../../support/errors.js';
import { formatTime, MINUTE } from '../../support/time.js';
import { isBlindness } from '../blindness.js';
import type { AlertIdentity, State } from '../state.js';
import { annotationsIn, inert } from './alert-annotations.js';
import { alertsIn, blindLabels } from './alert-labels.js';
import type { Destination, News, Receipt } from './destination.js';
import type { Endpoint } from './endpoint.js';

/** Alerts that wait to be ended are dropped past this many. Alertmanager expires them by itself. */
const MOST_ENDED = 1000;
/** An end that lies in Alertmanager's future loses to the later one that it holds, so ends are dated back. */
const BACKDATING = MINUTE;

const keyOf = ({ labels }: AlertIdentity) => JSON.stringify(Object.entries(labels).sort());

function endedIn({ state, cluster }: News): AlertIdentity[] {
  const firing = new Set(state.incidents.map(alertsIn(state, cluster)).map(keyOf));
  return uniqueBy(state.alerts ?? [], keyOf).filter((alert) => !firing.has(keyOf(alert)));
}

/** Alertmanager judges times by its own clock. If its reply shows that to be far from ours, it is sent them again. */
async function post(replica: Endpoint, alertsAt: (now: number) => object[], stop: AbortSignal): Promise<void> {
  const send = (now: number) =>
    replica.send(
      { method: 'POST', path: '/api/v2/alerts', type: 'application/json', body: JSON.stringify(alertsAt(now)) },
      stop,
    );
  const { serverTime } = await send(Date.now());
  if (serverTime !== undefined && Math.abs(serverTime - Date.now()) > BACKDATING / 2) await send(serverTime);
}

/** One alert an open incident, renewed by every run. Replicas do not share alerts, so each is sent all. */
export class Alertmanager implements Destination {
  readonly name = 'Alertmanager';

  constructor(
    private readonly replicas: readonly Endpoint[],
    private readonly timeToLive: number,
  ) {}

  prepare(news: News): State {
    const { state, cluster, changes } = news;
    // A blind run may have fired this alert without being able to record it.
    const unrecorded = changes
      .filter((change) => isBlindness(change) && change.type === 'resolved')
      .map(({ firstSeen, title }) => ({ labels: blindLabels(cluster), startsAt: firstSeen, summary: title }));
    const ended = uniqueBy([...endedIn(news), ...unrecorded], keyOf).slice(-MOST_ENDED);
    return { ...state, alerts: [...ended, ...state.incidents.map(alertsIn(state, cluster))] };
  }

  async deliver(news: News, stop: AbortSignal): Promise<Receipt> {
    const [alertOf, annotationsOf] = [alertsIn(news.state, news.cluster), annotationsIn(news)];
    const firing = news.state.incidents.map((open) => ({ ...alertOf(open), details: annotationsOf(open) }));
    const ended = endedIn(news);
    const alertsAt = (now: number) => {
      const past = now - BACKDATING;
      const alert = ({ labels, startsAt, summary }: AlertIdentity, endsAt: number, details?: object) => ({
        labels,
        annotations: { summary: inert(summary), ...details },
        startsAt: formatTime(Math.min(Date.parse(startsAt), now, endsAt)),
        endsAt: formatTime(endsAt),
      });
      return [
        ...ended.map((one) => alert(one, past)),
        ...firing.map((one) => alert(one, now + this.timeToLive, one.details)),
      ];
    };
    if (firing.length + ended.length > 0) await this.#postToAll(alertsAt, stop);
    const done = new Set(ended.map(keyOf));
    return {
      outcome: `${firing.length} firing, ${ended.length} ended`,
      settle: (state) => ({ ...state, alerts: state.alerts?.filter((one) => !done.has(keyOf(one))) }),
    };
  }

  async #postToAll(alertsAt: (now: number) => object[], stop: AbortSignal): Promise<void> {
    const results = await Promise.allSettled(this.replicas.map((replica) => post(replica, alertsAt, stop)));
    const failures = results.flatMap((result, index) =>
      result.status === 'rejected'
        ? `${results.length > 1 ? `URL ${index + 1}: ` : ''}${messageOf(result.reason)}`
        : [],
    );
    if (failures.length > 0) throw new Error(failures.join('; '));
  }
}
