import { Flags } from '@oclif/core';
import type { Source } from '../../sources/source.js';
import { DoctorError } from '../../support/errors.js';
import { durationFlag } from './flags.js';
import type { Parsed } from './flags.js';

const helpGroup = 'CONNECTION';

export const connectionFlags = {
  kubeconfig: Flags.string({ helpGroup, helpValue: 'FILE', summary: 'The kubeconfig to use, as in kubectl.' }),
  context: Flags.string({ helpGroup, helpValue: 'NAME', summary: 'The kubeconfig context to use.' }),
  as: Flags.string({ helpGroup, helpValue: 'USER', summary: 'Act as this user.' }),
  'request-timeout': durationFlag({ helpGroup, summary: 'Give up on a request after this long.' }),
};

export function openCluster(flags: Parsed<typeof connectionFlags>): Promise<Source> {
  throw new DoctorError(
    `Cannot read ${flags.context ?? 'a cluster'}: this build reads dumps only.`,
    'Pass --from PATH.',
  );
}
