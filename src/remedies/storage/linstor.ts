import { LINSTOR_NAMESPACE } from '../../facts/storage/linstor.js';
import { kubectl } from '../../support/shell.js';
import type { Command } from '../../support/shell.js';

/** A command for the LINSTOR client, which lives in the controller's pod. */
export const linstor = (...words: string[]): Command => {
  const { words: head, sound } = kubectl`-n ${LINSTOR_NAMESPACE} exec deploy/linstor-controller -- linstor`;
  return { words: [...head, ...words], sound };
};

export const LIST_FAULTY = linstor('resource', 'list', '--faulty');
