import { Alertmanager } from '../../src/delivery/destinations/alertmanager.js';
import { Endpoint } from '../../src/delivery/destinations/endpoint.js';
import { Pushgateway } from '../../src/delivery/destinations/pushgateway.js';
import { Webhook } from '../../src/delivery/destinations/webhook.js';
import { ScheduledRun } from '../../src/delivery/scheduled-run.js';
import { HOUR, MINUTE } from '../../src/support/time.js';
import { NOW } from './builders/object.js';
import { reportFrom } from './builders/sketches.js';
import { receiver } from './receiver.js';

/** A scheduled doctor with every destination on loopback, and its state in memory. */
export async function doctor({ remindAfter = undefined } = {}) {
  const [hook, alerts, metrics] = await Promise.all([receiver(), receiver(), receiver()]);
  const endpoint = ({ url }) => new Endpoint(url, 'test');
  const store = {
    name: 'the store',
    text: undefined,
    report: undefined,
    load: async () => store.text,
    save: async (text, report) => void Object.assign(store, { text }, report && { report }),
  };
  const unwritable = { store: { ...store, save: () => Promise.reject(new Error('no space')) } };
  let minute = -15;
  /** Runs `after` minutes later. Without a sketch, the cluster cannot be read. `each` is added to every incident. */
  const run = async (sketch?, { more, each, observations = {}, after = 15, ...plan } = {}) => {
    const log = [];
    minute += after;
    const plain = sketch && reportFrom(sketch, minute, more);
    const report = plain && { ...plain, incidents: plain.incidents.map((one) => ({ ...one, ...each })) };
    const { failed } = await new ScheduledRun({
      store,
      destinations: [new Webhook(endpoint(hook), 'json', remindAfter), new Alertmanager([endpoint(alerts)], HOUR)],
      pushgateway: new Pushgateway(endpoint(metrics)),
      diagnose: report && (() => ({ report, observations })),
      failure: 'The connection was refused.',
      now: NOW + minute * MINUTE,
      stop: new AbortController().signal,
      log: (line) => log.push(line),
      ...plan,
    }).run();
    return { failed, log: log.join('\n') };
  };
  const told = () => hook.accepted.map(({ changes }) => changes.map(({ type, id }) => `${type} ${id}`).join(', '));
  const lastAlerts = () =>
    alerts.accepted
      .at(-1)
      .map(
        ({ labels, endsAt }) =>
          `${labels.incident} ${labels.severity} ${Date.parse(endsAt) > Date.now() ? 'firing' : 'ended'}`,
      );
  return { hook, alerts, metrics, store, unwritable, run, told, lastAlerts };
}
