import { connectionFlags } from './connection.js';
import { checkFlags, evidenceFlags, failOnFlag, incidentFlag, outputFlags, repeatFlags, sourceFlags } from './flags.js';
import type { Parsed } from './flags.js';

export const diagnosingFlags = {
  ...sourceFlags,
  ...connectionFlags,
  ...checkFlags,
  ...evidenceFlags,
  incident: incidentFlag,
  ...outputFlags,
  ...repeatFlags,
  'fail-on': failOnFlag,
};
export type DiagnosingFlags = Parsed<typeof diagnosingFlags>;
