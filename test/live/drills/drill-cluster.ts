import { join } from 'node:path';
import { expect } from 'vitest';
import { diagnose } from '../../../src/app/index.js';
import type { Incident, Report } from '../../../src/app/index.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { formatTime } from '../../../src/support/time.js';
import type { Raw } from '../../support/builders/object.js';
import { cozy, start } from '../../support/cli.js';
import { until } from '../support/http.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { startServer } from '../support/server.js';
import { Store } from '../support/store.js';
import { startControllers, startScheduler } from './controllers.js';
import { StandIns } from './stand-ins.js';
import { atTerminal } from './terminal.js';

/** A line for each incident: its severity or "early", and the check and object of each root. */
function outline({ incidents, findings }: Report): string[] {
  return incidents.map(({ severity, early, roots }) => {
    const causes = findings.filter(({ id }) => roots.includes(id));
    return `${early ? 'early' : severity} ${causes.map(({ check, resource }) => `${check} ${resource.name}`).join(', ')}`;
  });
}

/** An API server of its own, with real controllers and a real scheduler. `ahead` moves the doctor's clock, in ms. */
export async function startDrillCluster() {
  // Nothing lifts the taint of a new node while the node controllers are off.
  const server = await startServer(['--disable-admission-plugins=TaintNodesByCondition']);
  const store = new Store(server.info);
  await store.define([HelmRelease]);
  const kubeconfig = writeKubeconfig(server.info);
  const stops = [startControllers(kubeconfig), startScheduler(kubeconfig), server.stop];
  const standIns = new StandIns(store);
  await standIns.start();

  async function kubectl(line: string, input?: string): Promise<string> {
    const env = { PATH: server.info.path, HOME: server.info.folder, KUBECONFIG: kubeconfig };
    const { status, stdout, stderr } = await start('kubectl', line.split(' '), { env, input }).finished;
    if (status !== 0) throw new Error(`kubectl ${line}: ${stderr}`);
    return stdout;
  }

  const look = (ahead = 0) => diagnose({ kubeconfig, now: ahead ? Date.now() + ahead : undefined });

  /** Looks until the open incidents are exactly these. */
  const sees = (incidents: string[], ahead = 0) =>
    until(incidents.join(' and ') || 'a healthy cluster', async () => {
      const report = await look(ahead);
      expect({ open: outline(report), gaps: report.notChecked }).toEqual({ open: incidents, gaps: [] });
      return report;
    });

  /** With a name to type it runs at a terminal, and without one unattended, as far as disruptive steps. */
  function fix({ id }: Incident, { ahead = 0, typing }: { ahead?: number; typing?: string } = {}) {
    const journal = join(server.info.folder, 'fix.jsonl');
    const args = ['doctor', 'fix', id, '--kubeconfig', kubeconfig, '--journal', journal, '--wait', '5m'];
    if (ahead) args.push('--now', formatTime(Date.now() + ahead));
    return typing ? atTerminal(args, typing) : cozy([...args, '--yes', '--allow', 'disruptive']);
  }

  const apply = (namespace: string, ...items: Raw[]) => {
    const own = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
    const list = { apiVersion: 'v1', kind: 'List', items: [own, ...items] };
    return kubectl(`apply -n ${namespace} --validate=false -f -`, JSON.stringify(list));
  };

  async function stop(): Promise<void> {
    await standIns.stop();
    for (const end of stops) end();
  }

  return { kubeconfig, standIns, kubectl, apply, look, sees, fix, stop };
}
