import * as v from 'valibot';
import type { Check } from '../checks/check.js';
import { ALL_CHECKS } from '../checks/index.js';
import type { Settings } from '../diagnosis/settings.js';
import { severitiesOf, thresholdsOf } from './by-check.js';
import { readDocument } from './document.js';
import { listOfAll, mapOf, parseFile } from './fields.js';
import { ignoreRulesOf } from './ignore-rules.js';

const later = v.nullish(v.unknown(), null);
const OUTLINE = mapOf({
  thresholds: later,
  severities: later,
  ignore: later,
  rules: listOfAll(v.unknown()),
  $schema: later,
});

/** Reads and validates the file of `--config`. One file serves every command, whichever checks it runs. */
export async function readConfig(path: string, builtIn: readonly Check[] = ALL_CHECKS): Promise<Settings> {
  const file = parseFile(OUTLINE, await readDocument(path), path);
  const rules = file.rules.length > 0 ? (await import('./house-rules.js')).readHouseRules(file, path) : [];
  // The other sections may name the house rules.
  const checks = [...builtIn, ...rules];
  const sections = {
    thresholds: thresholdsOf(checks),
    severities: severitiesOf(checks),
    ignore: ignoreRulesOf(checks),
  };
  return { ...parseFile(v.object(sections), file, path), rules };
}
