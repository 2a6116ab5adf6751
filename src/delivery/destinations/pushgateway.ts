import { gauge, renderGauges, renderPrometheus } from '../../output/prometheus.js';
import { present } from '../../support/collections.js';
import { SECOND } from '../../support/time.js';
import type { News } from './destination.js';
import type { Endpoint } from './endpoint.js';

/** The report's metrics, and how the run went. Each cluster has a group of its own. */
export class Pushgateway {
  readonly name = 'Pushgateway';

  constructor(private readonly endpoint: Endpoint) {}

  async push({ cluster, report }: News, succeeded: boolean, stop: AbortSignal): Promise<void> {
    const now = Math.floor(Date.now() / SECOND);
    const gauges = present([
      gauge('last_run_timestamp_seconds', 'When a scheduled run last ended.', now),
      gauge('last_run_successful', '1 if the last run read the cluster and delivered everything.', Number(succeeded)),
      succeeded && gauge('last_success_timestamp_seconds', 'When a run last read and delivered everything.', now),
    ]);
    // Only base64 can carry a slash, and a context's name may hold one.
    const group = /^\w[\w.-]*$/.test(cluster)
      ? `cluster/${cluster}`
      : `cluster@base64/${Buffer.from(cluster).toString('base64url')}`;
    await this.endpoint.send(
      {
        // PUT replaces the whole group. POST replaces only the metrics it names, which spares the last success.
        method: succeeded ? 'PUT' : 'POST',
        path: `/metrics/job/cozy-doctor/${group}`,
        type: 'text/plain; version=0.0.4',
        body: (report ? renderPrometheus(report) : '') + renderGauges(cluster, gauges),
      },
      stop,
    );
  }
}
