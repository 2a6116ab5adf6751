import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { declaredKinds } from './crds.js';
import { until } from './http.js';
import { startServer } from './server.js';
import type { ServerInfo } from './server.js';
import { Store } from './store.js';

declare module 'vitest' {
  interface ProvidedContext {
    server: ServerInfo;
  }
}

export async function setup(project: TestProject) {
  const { info, stop } = await startServer();
  const store = new Store(info);
  await store.define(declaredKinds());
  await until(
    'the default namespace',
    async () => (await store.api('GET', '/api/v1/namespaces/default')).status === 200,
  );
  writeFileSync(join(info.folder, 'original-keys.json'), JSON.stringify(await store.keys()));
  project.provide('server', info);
  return stop;
}
