import { LINSTOR_NAMESPACE } from '../../facts/storage/linstor.js';
import { kubectl } from '../../support/shell.js';
import type { Command } from '../../support/shell.js';
import type { Read } from '../operation.js';
import { query } from '../reads.js';

/** The LINSTOR client lives in the controller's pod. */
function client(words: readonly string[]): Command {
  const { words: head, sound } = kubectl`-n ${LINSTOR_NAMESPACE} exec deploy/linstor-controller -- linstor`;
  return { words: [...head, ...words], sound };
}

/** A listing of the LINSTOR client. */
export const linstor = (noun: string, verb: 'list' | 'list-volumes', ...flags: string[]): Read =>
  query(client([noun, verb, ...flags]));

export const LIST_FAULTY = linstor('resource', 'list', '--faulty');
