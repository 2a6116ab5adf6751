import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ServerInfo } from './server.js';

export interface KubeconfigOptions {
  /** The current context. There is one for each user, named after it. */
  context?: string;
  namespace?: string;
  /** Replaces the credentials of the current context's user. */
  user?: object;
  /** Overrides fields of the cluster. */
  cluster?: object;
}

export function writeKubeconfig({ folder, url, ca, tokens }: ServerInfo, options: KubeconfigOptions = {}): string {
  const { context = 'admin', namespace, user, cluster } = options;
  const names = Object.keys(tokens);
  const trusted = { server: url, 'certificate-authority-data': Buffer.from(ca).toString('base64') };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': context,
    clusters: [{ name: 'test', cluster: { ...trusted, ...cluster } }],
    users: names.map((name) => ({ name, user: (name === context && user) || { token: tokens[name] } })),
    contexts: names.map((name) => ({ name, context: { cluster: 'test', user: name, namespace } })),
  };
  const file = join(folder, `kubeconfig-${randomUUID()}`);
  writeFileSync(file, JSON.stringify(config));
  return file;
}
