import { HOUR } from '../../support/time.js';
import { changeOf } from '../state.js';
import type { State } from '../state.js';
import type { Destination, News, Receipt } from './destination.js';
import type { Endpoint } from './endpoint.js';
import { fitted } from './fit-message.js';
import { messageOf, tally } from './message.js';
import type { Notice } from './message.js';
import { remindersIn } from './reminders.js';
import { slackText } from './slack.js';

export type WebhookFormat = 'json' | 'slack';

/** As often as Alertmanager repeats itself by default. */
const REMIND_AFTER = 4 * HOUR;

const keyOf = ({ id, type, at }: Notice) => `${id} ${type} ${at}`;

function afterSending(state: State, sent: readonly Notice[], now: string): State {
  const [keys, ids] = [new Set(sent.map(keyOf)), new Set(sent.map(({ id }) => id))];
  return {
    ...state,
    incidents: state.incidents.map((open) => (ids.has(open.id) ? { ...open, toldAt: now } : open)),
    outbox: state.outbox?.filter((change) => !keys.has(keyOf(change))),
  };
}

/** One message when something has changed or a reminder is due, and none otherwise. */
export class Webhook implements Destination {
  readonly name = 'Webhook';

  constructor(
    private readonly endpoint: Endpoint,
    private readonly format: WebhookFormat = endpoint.isSlack ? 'slack' : 'json',
    private readonly remindAfter = REMIND_AFTER,
  ) {}

  /** A webhook that is new to the state has heard of nothing yet. */
  prepare({ state }: News): State {
    const allAsNew = () => state.incidents.map((incident) => changeOf('new', incident, incident.firstSeen));
    return { ...state, outbox: state.outbox ?? allAsNew() };
  }

  async deliver(news: News, stop: AbortSignal): Promise<Receipt> {
    const whole = messageOf(news, remindersIn(news, this.remindAfter));
    const message = this.format === 'slack' ? whole : fitted(whole);
    if (message.changes.length === 0) return { outcome: 'nothing to tell' };
    const text = slackText(message);
    const body = this.format === 'slack' ? { text, unfurl_links: false, unfurl_media: false } : { ...message, text };
    await this.endpoint.send({ method: 'POST', type: 'application/json', body: JSON.stringify(body) }, stop);
    return {
      outcome: `sent ${tally(message.changes)}${message.waiting ? `; ${message.waiting} more wait for the next run` : ''}`,
      settle: (state) => afterSending(state, message.changes, news.now),
    };
  }
}
