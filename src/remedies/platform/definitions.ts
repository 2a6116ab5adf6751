import type { invalidAnnotations } from '../../facts/platform/api-config.js';
import { present } from '../../support/collections.js';
import { annotate } from '../changes.js';
import { disruptive } from '../step.js';
import type { Step } from '../step.js';

type Invalid = ReturnType<typeof invalidAnnotations>[number];

const UNITS: readonly (readonly [RegExp, string])[] = [
  [/ ?(hours?|hrs?)\b/g, 'h'],
  [/ ?(minutes?|mins?)\b/g, 'm'],
  [/ ?(seconds?|secs?)\b/g, 's'],
];

/** What the writer of an invalid value plainly meant. A bare number has no unit, so it means nothing plain. */
function meantBy({ value, rule }: Invalid): string | undefined {
  const word = value.trim().toLowerCase();
  const asFlag = /^(yes|y|on|1)$/.test(word) ? 'true' : /^(no|n|off|0)$/.test(word) ? 'false' : undefined;
  const asDuration = UNITS.reduce((text, [unit, letter]) => text.replace(unit, letter), word).replaceAll(' ', '');
  return present([asFlag, asDuration]).find(rule.accepts);
}

/** Mends an annotation on which cozystack-api exits. Without the annotation, it uses its default. */
export function mendAnnotation(invalid: Invalid): Step {
  const { definition, key, rule } = invalid;
  const meant = meantBy(invalid);
  const name = `ApplicationDefinition ${definition.metadata.name}`;
  const change = meant
    ? `Set ${key} to ${meant} on ${name}, before any restart of cozystack-api.`
    : `Remove ${key} from ${name}, before any restart of cozystack-api. You can set it again to ${rule.expected}.`;
  // From 1.7 a change of these annotations restarts the api.
  return disruptive(
    `${change} A chart that sets it needs the same change.`,
    annotate(definition, { [key]: meant ?? null }),
  );
}
