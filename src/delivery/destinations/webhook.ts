import type { Change, State } from '../state.js';
import { changeOf } from '../track.js';
import type { Destination, News, Receipt } from './destination.js';
import type { Endpoint } from './endpoint.js';
import { messageOf, tally } from './message.js';
import { slackText } from './slack.js';

export type WebhookFormat = 'json' | 'slack';

const keyOf = ({ id, type, at }: Change) => `${id} ${type} ${at}`;

/** One message when something has changed, and none otherwise. */
export class Webhook implements Destination {
  readonly name = 'Webhook';

  constructor(
    private readonly endpoint: Endpoint,
    private readonly format: WebhookFormat = endpoint.isSlack ? 'slack' : 'json',
  ) {}

  /** A webhook that is new to the state has heard of nothing yet. */
  prepare({ state }: News): State {
    const allAsNew = () => state.incidents.map((incident) => changeOf('new', incident, incident.firstSeen));
    return { ...state, outbox: state.outbox ?? allAsNew() };
  }

  async deliver(news: News, stop: AbortSignal): Promise<Receipt> {
    const message = messageOf(news);
    if (message.changes.length === 0) return { outcome: 'nothing to tell' };
    const text = slackText(message);
    const body = this.format === 'slack' ? { text, unfurl_links: false, unfurl_media: false } : { ...message, text };
    await this.endpoint.send({ method: 'POST', type: 'application/json', body: JSON.stringify(body) }, stop);
    const sent = new Set(message.changes.map(keyOf));
    return {
      outcome: `sent ${tally(message.changes)}`,
      settle: (state) => ({ ...state, outbox: state.outbox?.filter((change) => !sent.has(keyOf(change))) }),
    };
  }
}
