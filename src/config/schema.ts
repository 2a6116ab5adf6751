import type { Check } from '../checks/check.js';
import type { Threshold } from '../facts/run.js';
import { EXPIRY } from './ignore-rules.js';
import type { Selector } from './ignore-rules.js';

const ref = (name: string) => ({ $ref: `#/definitions/${name}` });
const oneOrMore = (item: object) => ({ anyOf: [item, { type: 'array', minItems: 1, items: item }] });
const closed = (properties: object) => ({ type: ['object', 'null'], additionalProperties: false, properties });

const thresholdSchema = ({ default: usual, meaning }: Threshold) => ({
  description: meaning,
  default: usual,
  allOf: [ref(typeof usual === 'number' ? 'count' : 'duration')],
});

function checkSchema({ title, thresholds = {} }: Check) {
  const properties = Object.entries(thresholds).map(([name, one]) => [name, thresholdSchema(one)] as const);
  return { description: title, ...closed(Object.fromEntries(properties)) };
}

const SELECTORS: Record<Selector, object> = {
  check: { description: 'A check id or a glob of ids, or a list of them.', ...oneOrMore(ref('check')) },
  namespace: { description: "A glob of the object's namespace, or a list of them.", ...oneOrMore(ref('glob')) },
  name: { description: "A glob of the object's name, or a list of them.", ...oneOrMore(ref('glob')) },
  kind: { description: "A glob of the object's kind, or a list of them.", ...oneOrMore(ref('glob')) },
};

const RULE = {
  ...closed({
    ...SELECTORS,
    reason: { description: 'Why. Reports show it.', type: 'string', pattern: '\\S' },
    expires: {
      description: 'The date or time from which the rule no longer applies. UTC unless it has a zone.',
      type: ['string', 'null'],
      pattern: EXPIRY.source,
    },
  }),
  type: 'object',
  required: ['reason'],
  anyOf: Object.keys(SELECTORS).map((key) => ({ required: [key] })),
};

/** The JSON Schema of the configuration file, for editors. */
export function configSchema(checks: readonly Check[]): object {
  const tunable = checks.filter(({ thresholds = {} }) => Object.keys(thresholds).length > 0);
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'cozy doctor configuration',
    ...closed({
      $schema: { type: 'string' },
      thresholds: {
        description: 'By check id, then by threshold name.',
        ...closed(Object.fromEntries(tunable.map((check) => [check.id, checkSchema(check)]))),
      },
      ignore: {
        description: 'Findings to set aside. They are counted and listed, and do not affect the exit status.',
        type: ['array', 'null'],
        items: RULE,
      },
    }),
    definitions: {
      count: { type: 'number', minimum: 0 },
      duration: { anyOf: [{ type: 'string', pattern: '^(0|(\\d+(\\.\\d+)?(ns|us|µs|ms|s|m|h|d))+)$' }, { const: 0 }] },
      glob: { type: 'string', pattern: '^[^!/][^/]*$' },
      check: { anyOf: [{ enum: checks.map(({ id }) => id) }, { type: 'string', pattern: '[*?{[]' }] },
    },
  };
}
