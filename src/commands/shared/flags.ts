import { Flags } from '@oclif/core';
import type { Interfaces } from '@oclif/core';
import { FORMATS } from '../../output/index.js';
import { DoctorError } from '../../support/errors.js';
import { parseDuration } from '../../support/time.js';

export const durationFlag = Flags.custom<number>({
  helpValue: 'DURATION',
  parse(input) {
    // kubectl reads a bare number as seconds.
    const duration = parseDuration(/^\d+$/.test(input) ? `${input}s` : input);
    if (duration === undefined)
      throw new DoctorError(`"${input}" is not a duration.`, 'Write it like 30s, 10m or 1h30m.');
    return Promise.resolve(duration);
  },
});

const timeFlag = Flags.custom<number>({
  helpValue: 'TIME',
  async parse(input) {
    const { parseISO } = await import('date-fns/parseISO');
    const time = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/i.test(input) ? parseISO(input.toUpperCase()).getTime() : NaN;
    if (Number.isNaN(time))
      throw new DoctorError(`"${input}" is not a time with a zone.`, 'Write it like 2026-08-28T14:00:00Z.');
    return time;
  },
});

const repeatable = { multiple: true, multipleNonGreedy: true } as const;

/** Where the objects come from. */
export const sourceFlags = {
  from: Flags.string({
    ...repeatable,
    helpGroup: 'SOURCE',
    helpValue: 'PATH',
    summary: 'Read a file, folder or archive, or - for stdin, instead of a cluster.',
  }),
  'assume-complete': Flags.boolean({ helpGroup: 'SOURCE', summary: 'Take what a plain dump lacks as not existing.' }),
  now: timeFlag({
    helpGroup: 'SOURCE',
    summary: "Judge ages as of this time. Default: the server's clock, or the dump's time.",
  }),
  namespace: Flags.string({
    char: 'n',
    helpGroup: 'SOURCE',
    helpValue: 'NAME',
    summary: 'Look at one namespace, and at what affects it.',
  }),
  'all-namespaces': Flags.boolean({
    char: 'A',
    helpGroup: 'SOURCE',
    summary: 'Look at every namespace (the default).',
  }),
};

export const checkFlags = {
  check: Flags.string({ ...repeatable, delimiter: ',', helpValue: 'ID', summary: 'Run only these checks or areas.' }),
  skip: Flags.string({ ...repeatable, delimiter: ',', helpValue: 'ID', summary: 'Leave out these checks or areas.' }),
  config: Flags.string({
    helpValue: 'FILE',
    summary: 'Read thresholds, ignore rules and house rules from this file.',
    env: 'COZY_DOCTOR_CONFIG',
  }),
  'cluster-name': Flags.string({
    helpValue: 'NAME',
    summary: 'Name the cluster in reports, alerts and metrics. Default: the context.',
  }),
};

export const evidenceFlags = {
  'no-logs': Flags.boolean({ helpGroup: 'SOURCE', summary: 'Do not read the logs that would explain a fault.' }),
  'no-metrics': Flags.boolean({ helpGroup: 'SOURCE', summary: "Do not read the storage and OVN exporters' metrics." }),
};

export const incidentFlag = Flags.string({
  helpValue: 'ID',
  summary: 'Look only at this incident. With --wait, wait until it is gone.',
});

export const outputFlags = {
  output: Flags.option({
    char: 'o',
    options: FORMATS,
    default: 'text',
    helpValue: 'FORMAT',
    summary: 'How to print the report.',
  })(),
  verbose: Flags.boolean({ char: 'v', summary: 'List every finding with its evidence.' }),
};

export const failOnFlag = Flags.option({
  options: ['info', 'warning', 'critical', 'never'] as const,
  default: 'warning',
  helpValue: 'SEVERITY',
  summary: 'Exit 1 for findings at or above this.',
})();

export const repeatFlags = {
  wait: durationFlag({ exclusive: ['watch'], summary: 'Repeat until healthy, or until this much time has passed.' }),
  watch: Flags.boolean({ summary: 'Keep looking, and print what changes.' }),
  interval: durationFlag({ summary: 'The longest pause between looks for --wait and --watch. Default: 10s.' }),
};

export type Parsed<F extends Interfaces.FlagInput> = Interfaces.InferredFlags<F>;
