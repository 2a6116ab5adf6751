import { groupOf, kindIdOf } from '../resources/object.js';
import type { Referent } from '../resources/object.js';
import { kubectl } from '../support/shell.js';
import type { Command } from '../support/shell.js';

// These read well and mean one thing on every cluster.
const SHORT_NAMES = /^(\w+|\w+\.(apps|batch)|HelmRelease\.helm\.toolkit\.fluxcd\.io)$/;
const APPS_API = 'apps.cozystack.io';

/** The words that name an object's type to kubectl, without ambiguity. */
export function typeOf(object: Referent): string {
  const id = kindIdOf(object);
  if (groupOf(object.apiVersion) === APPS_API)
    return `${object.kind.toLowerCase()}${/(s|ch)$/i.test(object.kind) ? 'es' : 's'}.${APPS_API}`;
  return (SHORT_NAMES.test(id) ? object.kind : id).toLowerCase();
}

export const kubectlIn = (namespace: string | undefined): Command => (namespace ? kubectl`-n ${namespace}` : kubectl``);
