import { Flags } from '@oclif/core';
import { durationFlag } from './flags.js';

const helpGroup = 'CONNECTION';

export const connectionFlags = {
  kubeconfig: Flags.string({ helpGroup, helpValue: 'FILE', summary: 'The kubeconfig to use, as in kubectl.' }),
  context: Flags.string({ helpGroup, helpValue: 'NAME', summary: 'The kubeconfig context to use.' }),
  as: Flags.string({ helpGroup, helpValue: 'USER', summary: 'Act as this user.' }),
  'request-timeout': durationFlag({
    helpGroup,
    summary: 'Give up on a request after this long; 0 never does. Default: after 15s of silence.',
  }),
  concurrency: Flags.integer({
    helpGroup,
    helpValue: 'N',
    min: 1,
    max: 64,
    summary: 'Send at most this many requests at a time. Default: 6.',
  }),
};
