import { refOf } from '../resources/object.js';
import type { Referent } from '../resources/object.js';
import { args, joined } from '../support/shell.js';
import type { Command } from '../support/shell.js';
import { kubectlIn, typeOf } from './kubectl-words.js';

/** A bare command, for steps that have not been given an operation yet. */
export function on(object: Referent, verb: 'patch' | 'annotate' | 'label' | 'delete' | 'wait') {
  const { namespace, name } = refOf(object);
  return (...rest: Parameters<typeof args>): Command =>
    joined(kubectlIn(namespace), args`${verb} ${typeOf(object)} ${name}`, args(...rest));
}
