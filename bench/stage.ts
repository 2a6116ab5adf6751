import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatTime } from '../src/support/time.js';
import { declaredKinds } from '../test/live/support/crds.js';
import { writeKubeconfig } from '../test/live/support/kubeconfig.js';
import { startServer } from '../test/live/support/server.js';
import type { ServerInfo } from '../test/live/support/server.js';
import { Store } from '../test/live/support/store.js';
import { NOW } from '../test/support/builders/object.js';
import { fleet } from '../test/support/fleet/index.js';
import { runOnce, sideBySide } from './measure.js';
import type { Job } from './measure.js';

/** The fleet holds these too, but kubectl and the floor are spared them. */
const INCIDENTAL = ['Namespace', 'Secret', 'ConfigMap', 'StorageClass', 'Package'];
const FINDINGS = 1;

export const cozy = (...args: string[]): Job => ({ command: ['dist/cozy', ...args] });

/** A real API server that holds one fleet, and the programs that are timed against it. */
export class Stage {
  readonly env: NodeJS.ProcessEnv;

  private constructor(
    readonly server: ServerInfo,
    readonly store: Store,
    readonly stop: () => void,
    readonly objects: number,
    private readonly kinds: { apiVersion: string; plural: string }[],
    private readonly rounds: number,
  ) {
    this.env = { PATH: server.path, HOME: server.folder };
  }

  static async open(tenants: number, rounds: number): Promise<Stage> {
    const { info, stop } = await startServer();
    const store = new Store(info);
    await store.define(declaredKinds());
    const objects = fleet(tenants);
    await store.load(objects);
    const versions = new Map(
      objects.filter(({ kind }) => !INCIDENTAL.includes(kind)).map((one) => [one.kind, one.apiVersion]),
    );
    const kinds = [...versions].map(([kind, apiVersion]) => ({ apiVersion, plural: `${kind.toLowerCase()}s` }));
    const stage = new Stage(info, store, stop, objects.length, kinds, rounds);
    // Fills kubectl's discovery cache, and reads the doctor from the disk.
    await runOnce(stage.doctor(), stage.env);
    await runOnce({ command: ['kubectl', '--kubeconfig', stage.kubeconfig(), 'get', 'nodes'] }, stage.env);
    return stage;
  }

  kubeconfig(url = this.server.url): string {
    return writeKubeconfig(this.server, { cluster: { server: url } });
  }

  doctor(args: string[] = [], url?: string, status = FINDINGS): Job {
    return { ...cozy('doctor', ...args, '--kubeconfig', this.kubeconfig(url), '--now', formatTime(NOW)), status };
  }

  /** `fleet`, with one context for each address. */
  fleet(urls: string[]): Job {
    const config = JSON.parse(readFileSync(this.kubeconfig(), 'utf8'));
    const [{ cluster }] = config.clusters;
    config.clusters = urls.map((server, at) => ({ name: `c${at}`, cluster: { ...cluster, server } }));
    config.contexts = urls.map((_, at) => ({ name: `c${at}`, context: { cluster: `c${at}`, user: 'admin' } }));
    const path = join(this.server.folder, 'fleet-kubeconfig');
    writeFileSync(path, JSON.stringify({ ...config, 'current-context': 'c0' }));
    return {
      ...cozy('doctor', 'fleet', '--all-contexts', '--kubeconfig', path, '--now', formatTime(NOW)),
      status: FINDINGS,
    };
  }

  bundle(): Job {
    return this.doctor(['bundle', '--force', '--file', join(this.server.folder, 'bundle.tar.gz')], undefined, 0);
  }

  kubectl(url?: string): Job {
    const names = this.kinds.map(({ apiVersion, plural }) => [plural, ...apiVersion.split('/').slice(0, -1)].join('.'));
    return { command: ['kubectl', '--kubeconfig', this.kubeconfig(url), 'get', names.join(','), '-A', '-o', 'json'] };
  }

  floor(url?: string): Job {
    const paths = this.kinds.map(
      ({ apiVersion, plural }) => `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/${plural}`,
    );
    return { command: [process.execPath, 'bench/floor.js', this.kubeconfig(url), ...paths] };
  }

  time<Name extends string>(jobs: Record<Name, Job>, roundsFactor = 1) {
    return sideBySide(jobs, this.rounds * roundsFactor, this.env);
  }
}
