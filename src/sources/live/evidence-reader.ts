import type { LogOrder, LogTarget, MetricsRequest } from '../../snapshot/evidence-requests.js';
import { isConsole } from '../../snapshot/evidence-requests.js';
import type { Log, Scrape } from '../../snapshot/evidence.js';
import { getOrAdd } from '../../support/collections.js';
import { failedLog, tailOf, TAILS } from '../log-tail.js';
import type { TailLimit } from '../log-tail.js';
import { failedScrape, parseScrape } from '../metrics-text.js';
import type { EvidenceReader } from '../source.js';
import { ApiError } from './api-error.js';
import { parseReply } from './client.js';
import type { Get, Ration } from './ration.js';

/** Of a run's budget, the most that metrics may take. Logs get all that is left. */
const SHARE_OF_METRICS = 2 / 3;
const LARGEST_SCRAPE = 16 * 2 ** 20;
const LARGEST_LEASE_LIST = 2 ** 20;
const MOST_WITHOUT_A_LEADER = 3;

const pathIn = (namespace: string, resource: string, name: string) =>
  `/api/v1/namespaces/${encodeURIComponent(namespace)}/${resource}/${encodeURIComponent(name)}`;

/** A holder is named after its pod, mostly with a suffix. */
const isHeldBy = (holder: unknown, pod: string) =>
  typeof holder === 'string' && holder.startsWith(pod) && !/^[a-z0-9]/i.test(holder.slice(pod.length));

/** Reads logs and metrics through the API server, with GET alone. */
export class LiveEvidence implements EvidenceReader {
  readonly #holders = new Map<string, Promise<unknown[]>>();

  constructor(private readonly ration: Ration) {}

  scrape(requests: readonly MetricsRequest[]): Promise<Scrape[]> {
    return this.ration.spend(SHARE_OF_METRICS, (get) =>
      Promise.all(
        requests.map(async (request) => {
          const { of, namespace, name, port, scheme = 'http', path = '/metrics', query } = request;
          const endpoint = `${pathIn(namespace, `${of}s`, `${scheme}:${name}:${port}`)}/proxy${path}`;
          const accept = 'text/plain, application/json, */*';
          const reply = await get({ path: endpoint, query, accept }, LARGEST_SCRAPE, `${of}s/proxy ${namespace}`);
          if (reply instanceof ApiError) return failedScrape(request, reply.message);
          return reply.length < LARGEST_SCRAPE
            ? parseScrape(request, reply.toString())
            : failedScrape(request, 'the reply is too large');
        }),
      ),
    );
  }

  logs(orders: readonly LogOrder[]): Promise<Log[][]> {
    return this.ration.spend(1, async (get) => {
      // Leaders first, so that the logs are then asked for in the order of their worth.
      const chosen = await Promise.all(orders.map((order) => this.#choose(order, get)));
      return Promise.all(
        chosen.map(({ of, targets }) => Promise.all(targets.map((target) => readLog(target, TAILS[of], get)))),
      );
    });
  }

  async #choose(order: LogOrder, get: Get): Promise<LogOrder> {
    const targets = order.targets.filter(({ container }) => !isConsole(container));
    const [first, second] = targets;
    if (order.of === 'container' || !first || !second) return { ...order, targets };
    const holders = await getOrAdd(this.#holders, first.namespace, () => leaseHolders(first.namespace, get));
    const leaders = targets.filter(({ pod }) => holders.some((holder) => isHeldBy(holder, pod)));
    return { ...order, targets: leaders.length > 0 ? leaders : targets.slice(0, MOST_WITHOUT_A_LEADER) };
  }
}

async function leaseHolders(namespace: string, get: Get): Promise<unknown[]> {
  const path = `/apis/coordination.k8s.io/v1/namespaces/${encodeURIComponent(namespace)}/leases`;
  const reply = await get({ path }, LARGEST_LEASE_LIST, `leases ${namespace}`);
  if (reply instanceof ApiError) return [];
  try {
    const { items } = parseReply(reply.toString()) as { items: { spec?: { holderIdentity?: unknown } }[] };
    return items.map(({ spec }) => spec?.holderIdentity);
  } catch {
    return [];
  }
}

async function readLog(target: LogTarget, limit: TailLimit, get: Get): Promise<Log> {
  const { namespace, pod, container, previous } = target;
  const query = { container, previous, timestamps: true, tailLines: limit.lines, limitBytes: limit.bytes };
  const reply = await get({ path: `${pathIn(namespace, 'pods', pod)}/log`, query }, limit.bytes, `log ${namespace}`);
  if (reply instanceof ApiError) return failedLog(target, reply.message);
  if (reply.length < limit.bytes) return { ...target, state: 'complete', text: tailOf(reply, limit) };
  const text = tailOf(reply.subarray(0, reply.lastIndexOf('\n', limit.bytes - 1) + 1), limit);
  return { ...target, state: 'partial', reason: 'its newest lines are past the size limit', text };
}
