import * as yaml from 'js-yaml';
import { whyNotYaml } from '../../../support/yaml-problem.js';
import { BadFile } from '../errors.js';
import { LimitError, LIMITS } from '../limits.js';

// kubectl quotes every string that could pass for something else, and writes no dates, so the core
// schema reads back what it meant. The default one would turn unquoted timestamps into Dates.
const MERGE_KEY = new yaml.Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' });
const OPTIONS = { schema: yaml.CORE_SCHEMA.extend({ implicit: [MERGE_KEY] }), maxDepth: LIMITS.nesting };

export const tooDeep = (name: string): LimitError => new LimitError(name, `nests deeper than ${LIMITS.nesting} levels`);

/** The parser shares an aliased value, so it is whoever walks the result that would pay. */
function limitAliases(name: string, document: unknown, textLength: number): void {
  let left = textLength * LIMITS.aliasGrowth;
  const walk = (value: unknown, depth: number): void => {
    left -= typeof value === 'string' ? value.length + 1 : 1;
    if (left < 0) throw new LimitError(name, `grows more than ${LIMITS.aliasGrowth} times through YAML aliases`);
    if (depth > LIMITS.nesting) throw tooDeep(name);
    if (typeof value === 'object' && value !== null) for (const inner of Object.values(value)) walk(inner, depth + 1);
  };
  walk(document, 0);
}

/** `lineOf` turns a line of the text, counted from 0, into a line of the file. */
export function parseYaml(name: string, text: string, lineOf: (line: number) => number) {
  let hasAnchors = false;
  const listener = (_: string, state: object) => void (hasAnchors ||= Boolean((state as { anchor?: string }).anchor));
  try {
    const value = yaml.load(text, text.includes('&') ? { ...OPTIONS, listener } : OPTIONS);
    if (hasAnchors) limitAliases(name, value, text.length);
    return { value, hasAnchors };
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    if (error.reason.includes('maxDepth')) throw tooDeep(name);
    if (error.reason.includes('maxTotalMergeKeys'))
      throw new LimitError(name, 'merges too many keys through YAML aliases');
    const cause = whyNotYaml(error.reason, text);
    const line = lineOf((error.mark as yaml.Mark | undefined)?.line ?? 0);
    throw new BadFile(
      name,
      `is not valid YAML at line ${line}: ${cause}`,
      'Mend that line, or save the output to a file and pass that.',
    );
  }
}
