import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { controllersFolder } from '../support/binaries.js';

/** Runs a program of the control plane, with no port of its own. Gives what ends it. */
function run(program: string, kubeconfig: string, flags: string[] = []): () => void {
  const common = [`--kubeconfig=${kubeconfig}`, '--secure-port=0', '--leader-elect=false'];
  const child = spawn(join(controllersFolder(), program), [...common, ...flags], { env: {}, stdio: 'ignore' });
  const stop = () => void child.kill('SIGKILL');
  process.once('exit', stop);
  return stop;
}

const CONTROLLERS = [
  'daemonset',
  'deployment',
  'disruption',
  'endpoints',
  'endpointslice',
  'garbage-collector',
  'job',
  'namespace',
  'persistentvolume-binder',
  'persistentvolume-protection',
  'persistentvolumeclaim-protection',
  'pod-garbage-collector',
  'replicaset',
  'resourcequota',
  'statefulset',
];

const manage = (kubeconfig: string, controllers: string[], flags: string[]) =>
  run('kube-controller-manager', kubeconfig, [
    `--controllers=${controllers.map((name) => `${name}-controller`).join(',')}`,
    '--kube-api-qps=200',
    ...flags,
  ]);

export const startScheduler = (kubeconfig: string) => run('kube-scheduler', kubeconfig);

export const startControllers = (kubeconfig: string) =>
  manage(kubeconfig, CONTROLLERS, ['--pvclaimbinder-sync-period=1s']);

/** Apart from the others: with so short a grace, a busy machine loses nodes, which only their own drill allows for. */
export const startNodeControllers = (kubeconfig: string) =>
  manage(
    kubeconfig,
    ['node-lifecycle', 'taint-eviction'],
    ['--node-monitor-period=500ms', '--node-monitor-grace-period=10s', '--node-eviction-rate=10'],
  );
