import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'cozy-doctor');
const PACKAGES = {
  'kube-apiserver': 'kubernetes-server',
  etcd: 'etcd',
  kubectl: 'kubernetes-client',
  helm: 'kubernetes-helm',
};

const runs = (program: string, ...args: string[]) => spawnSync(program, args, { stdio: 'ignore' }).status === 0;

/** The bin folder of a cached conda-forge environment, which is created on first use. */
export function fromCondaForge(name: string, packages: string[], programs: string[]): string {
  const prefix = join(CACHE, name);
  const folder = join(prefix, 'bin');
  if (programs.every((program) => existsSync(join(folder, program)))) return folder;
  const installer = ['micromamba', 'mamba', 'conda'].find((program) => runs(program, '--version'));
  if (!installer)
    throw new Error(
      `These tests need ${programs.join(', ')}. Install micromamba, mamba or conda, and they are fetched from ` +
        'conda-forge. Kubernetes programs are also taken from the folder in KUBEBUILDER_ASSETS.',
    );
  rmSync(prefix, { recursive: true, force: true });
  const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages];
  if (spawnSync(installer, args, { stdio: ['ignore', 2, 2] }).status !== 0)
    throw new Error(`${installer} could not install ${packages.join(', ')} into ${prefix}.`);
  return folder;
}

/** The folders that hold kube-apiserver, etcd, kubectl and helm, to go in front of PATH. */
export function kubernetesFolders(): string[] {
  const assets = process.env.KUBEBUILDER_ASSETS;
  // envtest's folder has no helm.
  const isAtHand = (program: string) =>
    (assets && existsSync(join(assets, program))) || (program === 'helm' && runs('helm', 'version'));
  const lacking = Object.entries(PACKAGES).filter(([program]) => !isAtHand(program));
  const [programs, packages] = [lacking.map(([program]) => program), lacking.map(([, name]) => name)];
  const installed = lacking.length > 0 ? [fromCondaForge(programs.join('+'), packages, programs)] : [];
  return assets ? [assets, ...installed] : installed;
}

/** The folder that holds kube-controller-manager and kube-scheduler, which envtest's folder lacks. */
export function controllersFolder(): string {
  const programs = ['kube-controller-manager', 'kube-scheduler'];
  const atHand = kubernetesFolders().find((folder) => programs.every((program) => existsSync(join(folder, program))));
  return atHand ?? fromCondaForge('controllers', [PACKAGES['kube-apiserver']], programs);
}
