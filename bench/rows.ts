import { CHECKS } from '../src/checks/index.js';
import { diagnose, planFor } from '../src/diagnosis/diagnose.js';
import { render } from '../src/output/index.js';
import { Node } from '../src/resources/kinds/node.js';
import { SnapshotBuilder } from '../src/snapshot/builder.js';
import { Snapshot } from '../src/snapshot/snapshot.js';
import { startFaultProxy } from '../test/live/support/fault-proxy.js';
import { NOW, object } from '../test/support/builders/object.js';
import { warningEvent } from '../test/support/builders/workloads.js';
import { crashingPod } from '../test/support/crashing.js';
import { fleet } from '../test/support/fleet/index.js';
import { median, runOnce } from './measure.js';
import { cost, TENANTS, time, times } from './result.js';
import type { Result, Setting } from './result.js';
import { startSlowLink } from './slow-link.js';
import type { Stage } from './stage.js';
import { watchRows } from './watching.js';

const size = ({ objects }: Stage, tenants: number) =>
  `${(tenants * 3).toLocaleString('en')} VMs (${objects.toLocaleString('en')} objects)`;

async function againstKubectl(work: string, stage: Stage, limit: { share: number; mebibytes?: number }, url?: string) {
  const { doctor, kubectl, floor } = await stage.time({
    doctor: stage.doctor([], url),
    kubectl: stage.kubectl(url),
    floor: stage.floor(url),
  });
  const share = doctor.seconds / kubectl.seconds;
  return {
    work,
    measured: `${times(share)}: ${cost(doctor)}`,
    against: `kubectl ${cost(kubectl)}; floor ${times(floor.seconds / kubectl.seconds)}, ${cost(floor)}`,
    target: `${times(limit.share)}${limit.mebibytes ? `, ${limit.mebibytes} MiB` : ''}`,
    met: share <= limit.share && doctor.mebibytes <= (limit.mebibytes ?? Infinity),
  };
}

async function secondsToDiagnose(tenants: number, rounds: number): Promise<number> {
  const builder = new SnapshotBuilder(planFor({ checks: CHECKS }));
  for (const raw of fleet(tenants)) builder.add(raw);
  for (const request of builder.plan.requests) builder.record(request, { state: 'complete' });
  const { objects, readings, origin, kinds } = builder.finish({
    source: 'dump',
    name: 'fleet',
    time: NOW,
    clock: 'flag',
  });
  const seconds = [];
  for (let round = 0; round < rounds; round++) {
    const started = performance.now();
    // A new snapshot, so that no index is left from the round before.
    const { report } = diagnose(new Snapshot(objects, readings, origin, kinds), { checks: CHECKS });
    await render(report, 'text', { verbose: false, color: false, width: 80, failOn: 'warning' });
    seconds.push((performance.now() - started) / 1000);
  }
  return median(seconds);
}

const vpnTo = ({ server }: Stage) => startSlowLink(Number(new URL(server.url).port), 100, 20e6);

const ratioOf = (work: string, own: number, other: number, against: string, limit: number): Result => ({
  work,
  measured: `${times(own / other)}: ${time(own)}`,
  against: `${against} ${time(other)}`,
  target: `${limit}×`,
  met: own / other <= limit,
});

export const ROWS: Record<string, (setting: Setting) => Promise<Result | Result[]>> = {
  async linear({ rounds }) {
    // The large fleet goes first, so that the small one does not pay for the compiler's warming up.
    const large = await secondsToDiagnose(TENANTS.large, rounds * 2);
    const small = await secondsToDiagnose(TENANTS.small, rounds * 7);
    return ratioOf('Checks, linking and rendering, ten times the fleet', large, small, 'small fleet', 12);
  },

  async small({ stage }) {
    const small = await stage('small');
    return againstKubectl(`Whole diagnosis, ${size(small, TENANTS.small)}`, small, { share: 0.25 });
  },

  async vpn({ stage }) {
    const small = await stage('small');
    const link = await vpnTo(small);
    await runOnce(small.kubectl(link.url), small.env);
    try {
      return await againstKubectl('The same over 100 ms and 20 Mbit/s', small, { share: 0.25 }, link.url);
    } finally {
      await link.stop();
    }
  },

  async fleet({ stage }) {
    const small = await stage('small');
    const links = await Promise.all(Array.from({ length: 6 }, () => vpnTo(small)));
    const urls = links.map(({ url }) => url);
    const { six, one } = await small.time({ six: small.fleet(urls), one: small.doctor([], urls[0]) });
    for (const link of links) link.stop();
    return ratioOf('`fleet` of six such clusters, each over that link', six.seconds, one.seconds, 'one', 2.5);
  },

  watch: async ({ stage, rounds }) => watchRows(await stage('small'), rounds),

  async logs({ stage }) {
    const crashing = await stage('crashing');
    // Each has an image of its own, so that no two can share a sample.
    const pods = Array.from({ length: 1000 }, (_, n) =>
      crashingPod(`tenant-t${n % 57}/app${n}`, { image: `example.org/app${n}:v1` }),
    );
    await crashing.store.load([object(Node, 'node-1'), ...pods]);
    const { url, seen, stop } = await startFaultProxy(crashing.server, (exchange) =>
      exchange.url.pathname.endsWith('/log') ? exchange.response.end('FATAL cannot start\n') : exchange.pass(),
    );
    await runOnce(crashing.doctor([], url), crashing.env).finally(stop);
    const asked = seen.requests.filter((request) => /\/(log$|proxy\/)/.test(request.url.pathname)).length;
    const work = 'Second pass with 1,000 crashing pods';
    return { work, measured: `${asked} requests`, against: '', target: '60', met: asked > 0 && asked <= 60 };
  },

  async 'bundle-events'({ stage }) {
    const eventful = await stage('eventful');
    const pods = fleet(TENANTS.eventful).filter(({ kind }) => kind === 'Pod');
    const eventOf = (_: unknown, n: number) =>
      warningEvent(
        pods[n % pods.length],
        `Reason${n}`,
        `Attempt ${n} failed: ${'the volume is not ready yet; '.repeat(6)}`,
      );
    await eventful.store.load(Array.from({ length: 100_000 }, eventOf));
    const { bundle, doctor } = await eventful.time({ bundle: eventful.bundle(), doctor: eventful.doctor() });
    const ratio = bundle.mebibytes / doctor.mebibytes;
    return {
      work: 'Memory of `bundle` with 100,000 events',
      measured: `${times(ratio)}: ${cost(bundle)}`,
      against: `diagnosis ${cost(doctor)}`,
      target: '1.5×',
      met: ratio <= 1.5,
    };
  },

  async requests({ stage }) {
    const small = await stage('small');
    const { url, seen, stop } = await startFaultProxy(small.server);
    await runOnce(small.doctor([], url), small.env).finally(stop);
    const lists = seen.requests.filter((request) => request.url.searchParams.has('resourceVersion')).length;
    const declared = planFor({ checks: CHECKS }).requests.length;
    return {
      work: 'Requests',
      measured: `${lists} lists, ${seen.requests.length - lists} others, ${seen.mostInFlight} in flight`,
      against: `${declared} declared kinds and scopes`,
      target: 'one each',
      met: lists <= declared,
    };
  },

  async 'bundle-small'({ stage }) {
    const small = await stage('small');
    const { bundle, doctor } = await small.time({ bundle: small.bundle(), doctor: small.doctor() }, 2);
    return ratioOf(`\`bundle\`, ${size(small, TENANTS.small)}`, bundle.seconds, doctor.seconds, 'diagnosis', 2);
  },

  async large({ stage }) {
    const large = await stage('large');
    return againstKubectl(`Whole diagnosis, ${size(large, TENANTS.large)}`, large, { share: 0.12, mebibytes: 400 });
  },

  async vm({ stage }) {
    const [small, large] = [await stage('small'), await stage('large')];
    const args = ['vm', 'web', '-n', 'tenant-t0'];
    const costs = await small.time({ small: small.doctor(args), large: large.doctor(args) }, 3);
    return ratioOf('`vm NAME -n NS` on the large fleet', costs.large.seconds, costs.small.seconds, 'small fleet', 1.3);
  },

  async 'bundle-large'({ stage }) {
    const large = await stage('large');
    const { bundle, doctor } = await large.time({ bundle: large.bundle(), doctor: large.doctor() });
    return {
      work: `\`bundle\`, ${size(large, TENANTS.large)}`,
      measured: cost(bundle),
      against: `diagnosis ${cost(doctor)}`,
      target: '600 MiB',
      met: bundle.mebibytes < 600,
    };
  },
};
