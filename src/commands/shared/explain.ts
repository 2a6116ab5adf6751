import { ALL_CHECKS } from '../../checks/index.js';
import { referenceOf } from '../../diagnosis/check-reference.js';
import { unknownCheck } from '../../diagnosis/select-checks.js';
import type { RenderOptions } from '../../output/options.js';
import { renderJson } from '../../output/json.js';
import { renderCheckList, renderExplanation } from '../../output/text/explanation.js';

export async function explain(
  id: string | undefined,
  format: 'text' | 'json' | 'yaml',
  options: RenderOptions,
): Promise<string> {
  const check = ALL_CHECKS.find((one) => one.id === id);
  if (id !== undefined && !check)
    throw unknownCheck(
      id,
      ALL_CHECKS.map((one) => one.id),
    );
  if (format === 'text')
    return check ? renderExplanation(referenceOf(check), options) : renderCheckList(ALL_CHECKS, options);
  const data = check ? referenceOf(check) : ALL_CHECKS.map(referenceOf);
  return format === 'json' ? renderJson(data) : (await import('../../output/yaml.js')).renderYaml(data);
}
