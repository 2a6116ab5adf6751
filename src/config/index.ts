import type { Check } from '../checks/check.js';
import { ALL_CHECKS } from '../checks/index.js';
import type { Settings } from '../diagnosis/settings.js';
import { readDocument } from './document.js';
import { Entry } from './entry.js';
import { readIgnoreRules } from './ignore-rules.js';
import { readThresholds } from './thresholds.js';

/** Reads and validates the file of `--config`. One file serves every command, whichever checks it runs. */
export async function readConfig(path: string, checks: readonly Check[] = ALL_CHECKS): Promise<Settings> {
  const file = new Entry(await readDocument(path), path);
  file.allowOnly(['thresholds', 'ignore', '$schema']);
  return {
    thresholds: readThresholds(file.get('thresholds'), checks),
    ignore: readIgnoreRules(file.get('ignore'), checks),
  };
}
