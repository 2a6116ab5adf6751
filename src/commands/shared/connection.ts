import { Flags } from '@oclif/core';
import { durationFlag } from './flags.js';

const helpGroup = 'CONNECTION';

export const connectionFlags = {
  kubeconfig: Flags.string({ helpGroup, helpValue: 'FILE', summary: 'The kubeconfig to use, as in kubectl.' }),
  context: Flags.string({ helpGroup, helpValue: 'NAME', summary: 'The kubeconfig context to use.' }),
  cluster: Flags.string({ helpGroup, helpValue: 'NAME', summary: "The kubeconfig cluster to use, not the context's." }),
  user: Flags.string({ helpGroup, helpValue: 'NAME', summary: "The kubeconfig user to use, not the context's." }),
  as: Flags.string({ helpGroup, helpValue: 'USER', summary: 'Act as this user.' }),
  'as-group': Flags.string({
    helpGroup,
    helpValue: 'GROUP',
    multiple: true,
    multipleNonGreedy: true,
    summary: 'With --as, act as a member of this group. May be repeated.',
  }),
  'request-timeout': durationFlag({
    helpGroup,
    summary: 'Give up on a request after this long; 0 never does. Default: after 20s without progress.',
  }),
  concurrency: Flags.integer({
    helpGroup,
    helpValue: 'N',
    min: 1,
    max: 64,
    summary: 'Send at most this many requests at a time. Default: 6, more over a slow link, fewer after a 429.',
  }),
};
