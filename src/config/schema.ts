import type { Check } from '../checks/check.js';
import type { Threshold } from '../facts/run.js';
import { SEVERITIES } from './fields.js';
import { API_VERSION, KIND, NAME, RUNBOOK } from './house-rule-fields.js';
import { EXPIRY, INCIDENT } from './ignore-rules.js';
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
    incident: { description: "An incident's id, or its beginning.", type: 'string', pattern: INCIDENT.source },
    cluster: { description: 'The only cluster in which the rule applies.', type: 'string', pattern: '\\S' },
    symptoms: { description: 'Also ignore what the findings cause.', type: 'boolean' },
    reason: { description: 'Why. Reports show it.', type: 'string', pattern: '\\S' },
    expires: {
      description: 'The date or time from which the rule no longer applies. UTC unless it has a zone.',
      type: ['string', 'null'],
      pattern: EXPIRY.source,
    },
  }),
  type: 'object',
  required: ['reason'],
  anyOf: [...Object.keys(SELECTORS), 'incident'].map((key) => ({ required: [key] })),
};

const described = (description: string, pattern = /\S/) => ({ description, type: 'string', pattern: pattern.source });

const HOUSE_RULE = {
  ...closed({
    name: described("The check's id is house- and this name.", NAME),
    apiVersion: described('Of the objects to judge.', API_VERSION),
    kind: described('Of the objects to judge.', KIND),
    plural: described("The resource's name, where it is not the usual plural of the kind.", NAME),
    clusterScoped: { description: 'The kind has no namespace.', type: 'boolean' },
    resting: described('CEL: the object is stopped on purpose, or is not one that the rule is about.'),
    inProgress: described('CEL: the object is at work.'),
    failed: described('CEL: the object is broken.'),
    current: described('CEL: the object is healthy. While it is false, the object counts as at work.'),
    since: described('CEL: the time at which the state began.'),
    detail: described("CEL: a text to quote, such as the operator's message."),
    message: described('What is wrong.'),
    runbook: described('A link, printed as the first step.', RUNBOOK),
    severity: { default: 'warning', allOf: [ref('severity')] },
    grace: {
      description: 'How long it may be broken before that is an alarm.',
      default: '5m',
      allOf: [ref('duration')],
    },
    working: { description: 'How long it may be at work.', default: '30m', allOf: [ref('duration')] },
  }),
  type: 'object',
  required: ['name', 'apiVersion', 'kind', 'message'],
  anyOf: [{ required: ['failed'] }, { required: ['current'] }],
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
        patternProperties: { '^house-': closed({ grace: ref('duration'), working: ref('duration') }) },
      },
      severities: {
        description: "By check id, the severity of all of that check's findings.",
        type: ['object', 'null'],
        propertyNames: ref('id'),
        additionalProperties: ref('severity'),
      },
      rules: { description: 'Your own checks.', type: ['array', 'null'], items: HOUSE_RULE },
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
      severity: { enum: SEVERITIES },
      id: { anyOf: [{ enum: checks.map(({ id }) => id) }, { type: 'string', pattern: '^house-' }] },
      check: { anyOf: [ref('id'), { type: 'string', pattern: '[*?{[]' }] },
    },
  };
}
