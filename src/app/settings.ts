import type { Settings } from '../diagnosis/settings.js';

export async function readSettings(path: string | undefined): Promise<Settings> {
  if (path === undefined) return {};
  const { readConfig } = await import('../config/index.js');
  return { ...(await readConfig(path)), path };
}
