import { Alertmanager } from '../../delivery/destinations/alertmanager.js';
import { Endpoint } from '../../delivery/destinations/endpoint.js';
import { Pushgateway } from '../../delivery/destinations/pushgateway.js';
import { Webhook } from '../../delivery/destinations/webhook.js';
import type { Plan } from '../../delivery/scheduled-run.js';
import { ConfigMapStore } from '../../delivery/stores/configmap.js';
import { DirectoryStore } from '../../delivery/stores/directory.js';
import type { Store } from '../../delivery/stores/store.js';
import { standardSchedule } from '../../resources/schedule.js';
import { present } from '../../support/collections.js';
import { DoctorError } from '../../support/errors.js';
import { HOUR, MINUTE, SECOND } from '../../support/time.js';
import { openCluster } from '../../app/open-source.js';
import { optionsOf } from './options.js';
import type { connectionFlags } from './connection.js';
import type { destinationFlags } from './destination-flags.js';
import type { Parsed } from './flags.js';
import { warn } from './terminal.js';

type Flags = Parsed<typeof destinationFlags & typeof connectionFlags>;

const REPORTS_KEPT = 200;
const ALERT_TTL = 2 * HOUR;
/** After a stop, the state still gets this long to be saved. Kubernetes kills a pod after 30 seconds. */
const TIME_TO_SAVE = 10 * SECOND;
const CONFIGMAP_NAME = /^(?:([a-z0-9][a-z0-9-]{0,62})\/)?([a-z0-9][a-z0-9.-]{0,252})$/;

/** From the flag, or else from its variable. Only Alertmanager may have several. */
function endpointsOf(flags: Flags, name: 'webhook' | 'alertmanager' | 'pushgateway'): Endpoint[] {
  const variable = `COZY_DOCTOR_${name.toUpperCase()}_URL`;
  const origin = flags[name] === undefined ? variable : `--${name}`;
  const addresses = [flags[name] ?? present((process.env[variable] ?? '').split(/\s+/))].flat();
  if (name !== 'alertmanager' && addresses.length > 1) {
    throw new DoctorError(`${origin} holds more than one word.`, 'Put one URL in it, with any space written as %20.');
  }
  return addresses.map((address) => new Endpoint(address, origin));
}

async function openConfigMap(given: string, flags: Flags, stop: AbortSignal): Promise<Store> {
  const [, namespace, name] = CONFIGMAP_NAME.exec(given) ?? [];
  if (!name)
    throw new DoctorError(`"${given}" is not a ConfigMap's name.`, 'Write NAME or NAMESPACE/NAME in lower case.');
  const cluster = await openCluster(optionsOf(flags)).catch((error: Error) => error);
  if (cluster instanceof Error) {
    // A failed login must not keep the other destinations from hearing of it.
    const fail = () => Promise.reject(cluster);
    return { name: `ConfigMap ${given}`, load: fail, save: fail };
  }
  const patience = new AbortController();
  stop.addEventListener('abort', () => setTimeout(() => patience.abort(), TIME_TO_SAVE).unref());
  const home = namespace ?? cluster.access.namespace ?? 'default';
  return new ConfigMapStore(cluster.client(patience.signal), { namespace: home, name });
}

async function openStore(flags: Flags, stop: AbortSignal): Promise<Store | undefined> {
  if (flags.dir === '') throw new DoctorError('--dir is empty.', 'Name a folder.');
  if (flags.dir) return new DirectoryStore(flags.dir, flags.keep ?? REPORTS_KEPT);
  return flags.configmap === undefined ? undefined : openConfigMap(flags.configmap, flags, stop);
}

/** Refuses bad flags before anything is read or sent. */
export async function openDestinations(
  flags: Flags,
  stop: AbortSignal,
): Promise<Pick<Plan, 'store' | 'destinations' | 'pushgateway' | 'schedule'>> {
  const [webhook] = endpointsOf(flags, 'webhook');
  const replicas = endpointsOf(flags, 'alertmanager');
  const [pushgateway] = endpointsOf(flags, 'pushgateway');
  const timeToLive = flags['alert-ttl'] ?? ALERT_TTL;
  if (timeToLive < MINUTE) {
    throw new DoctorError('--alert-ttl is under a minute.', 'Make it several times the pause between runs.');
  }
  const hasUrl = Boolean(webhook ?? replicas[0] ?? pushgateway);
  const promisedBy = process.env.COZY_DOCTOR_URLS_FROM;
  if (promisedBy && !hasUrl) {
    throw new DoctorError(
      `${promisedBy} does not exist or holds no URL.`,
      'Give it one of the keys webhook, alertmanager and pushgateway.',
    );
  }
  const store = await openStore(flags, stop);
  if (!store && !hasUrl) {
    throw new DoctorError(
      'The report has no destination.',
      'Pass --configmap, --dir, --webhook, --alertmanager or --pushgateway.',
    );
  }
  const schedule = standardSchedule(flags.schedule);
  // The chart passes whatever Kubernetes accepts, and that must not silence the doctor.
  if (flags.schedule && !schedule) warn('--schedule is not a cron schedule, so missed runs will not be noticed.');
  return {
    store,
    schedule,
    destinations: present([
      webhook && new Webhook(webhook, flags['webhook-format'], flags['remind-after']),
      replicas.length > 0 && new Alertmanager(replicas, timeToLive),
    ]),
    pushgateway: pushgateway && new Pushgateway(pushgateway),
  };
}
