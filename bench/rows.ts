import { CHECKS } from '../src/checks/index.js';
import { diagnose, planFor } from '../src/diagnosis/diagnose.js';
import { render } from '../src/output/index.js';
import { SnapshotBuilder } from '../src/snapshot/builder.js';
import { Snapshot } from '../src/snapshot/snapshot.js';
import { startFaultProxy } from '../test/live/support/fault-proxy.js';
import { NOW } from '../test/support/builders/object.js';
import { fleet } from '../test/support/fleet/index.js';
import { median, runOnce, sideBySide } from './measure.js';
import type { Cost } from './measure.js';
import { startSlowLink } from './slow-link.js';
import { cozy } from './stage.js';
import type { Stage } from './stage.js';

export const TENANTS = { small: 57, large: 570 };

export interface Result {
  work: string;
  measured: string;
  against: string;
  target: string;
  met: boolean;
}

export interface Setting {
  /** Starts the server with that fleet on first use. */
  stage(size: keyof typeof TENANTS): Promise<Stage>;
  rounds: number;
}

const time = (seconds: number) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(2)} s`);
const cost = ({ seconds, mebibytes }: Cost) => `${time(seconds)}, ${Math.round(mebibytes)} MiB`;
const times = (ratio: number) => `${ratio.toFixed(2)}×`;
const size = ({ objects }: Stage, tenants: number) =>
  `${(tenants * 3).toLocaleString('en')} VMs (${objects.toLocaleString('en')} objects)`;

async function againstKubectl(
  work: string,
  stage: Stage,
  limit: { share: number; mebibytes?: number },
  url?: string,
  args: string[] = [],
) {
  const { doctor, kubectl, floor } = await stage.time({
    doctor: stage.doctor(args, url),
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

const ratioOf = (work: string, own: number, other: number, against: string, limit: number): Result => ({
  work,
  measured: `${times(own / other)}: ${time(own)}`,
  against: `${against} ${time(other)}`,
  target: `${limit}×`,
  met: own / other <= limit,
});

export const ROWS: Record<string, (setting: Setting) => Promise<Result | Result[]>> = {
  async start({ rounds }) {
    const jobs = {
      empty: { command: [process.execPath, '-e', '0'] },
      help: cozy('doctor', '--help'),
      explain: cozy('doctor', 'explain'),
    };
    const { empty, help, explain } = await sideBySide(jobs, rounds * 7, {});
    return [
      ratioOf('`--help`', help.seconds, empty.seconds, 'empty Node program', 2.5),
      ratioOf('`explain`', explain.seconds, empty.seconds, 'empty Node program', 2.5),
    ];
  },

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
    const link = await startSlowLink(Number(new URL(small.server.url).port), 100, 20e6);
    await runOnce(small.kubectl(link.url), small.env);
    const over = (work: string, ...args: string[]) => againstKubectl(work, small, { share: 0.25 }, link.url, args);
    try {
      return [
        await over('The same over 100 ms and 20 Mbit/s'),
        await over('The same with `--concurrency 24`', '--concurrency', '24'),
      ];
    } finally {
      await link.stop();
    }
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
      target: 'one each, 6 in flight',
      met: lists <= declared && seen.mostInFlight <= 6,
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
