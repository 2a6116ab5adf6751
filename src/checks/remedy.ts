import { kindIdOf, refOf } from '../resources/object.js';
import type { Referent } from '../resources/object.js';
import { KNOWN_LINES, lineOf } from '../resources/version.js';
import { kubectl } from '../support/shell.js';
import type { Command } from '../support/shell.js';
import { formatTime } from '../support/time.js';
import type { Run } from './check.js';

/** disruptive: restarts or interrupts something. destructive: can lose data. */
export type Risk = 'safe' | 'disruptive' | 'destructive';

export interface Step {
  /** An imperative sentence. It says what the step costs, and when a controller will undo it. */
  readonly description: string;
  readonly risk: Risk;
  readonly command?: Command;
}

const step =
  (risk: Risk) =>
  (description: string, command?: Command): Step => ({ description, risk, command });
export const safe = step('safe');
export const disruptive = step('disruptive');
export const destructive = step('destructive');

// These read well and mean one thing on every cluster.
const SHORT_NAMES = /^(\w+|\w+\.(apps|batch)|HelmRelease\.helm\.toolkit\.fluxcd\.io)$/;

/** The words that name an object's type to kubectl, without ambiguity. */
export function typeOf(object: Referent): string {
  const id = kindIdOf(object);
  return (SHORT_NAMES.test(id) ? object.kind : id).toLowerCase();
}

/** Starts a kubectl command on an object: on(pod, 'describe')`` or on(release, 'patch')`--type=merge -p ${patch}`. */
export function on(object: Referent, verb: 'get' | 'describe' | 'patch' | 'annotate' | 'label' | 'delete' | 'wait') {
  const { namespace, name } = refOf(object);
  const type = typeOf(object);
  const head = namespace ? kubectl`-n ${namespace} ${verb} ${type} ${name}` : kubectl`${verb} ${type} ${name}`;
  return (...rest: Parameters<typeof kubectl>): Command => {
    const tail = kubectl(...rest);
    return { words: [...head.words, ...tail.words.slice(kubectl``.words.length)], sound: head.sound && tail.sound };
  };
}

export const describe = (object: Referent): Command => on(object, 'describe')``;

export const mergePatch = (object: Referent, patch: Record<string, unknown>): Command =>
  on(object, 'patch')`--type=merge -p ${patch}`;

/** Asks a Flux controller for a pass. `forceAt` and `resetAt` count only with the same value as the request. */
export function requestReconcile(object: Referent, run: Run, ...also: ('forceAt' | 'resetAt')[]): Command {
  const stamps = ['requestedAt', ...also].map((key) => `reconcile.fluxcd.io/${key}=${formatTime(run.now)}`);
  return on(object, 'annotate')`--overwrite ${stamps}`;
}

/** For a remedy that depends on the version: why none can be given. Undefined for a known version. */
export function versionCaveat({ version }: Run): string | undefined {
  if (lineOf(version)) return undefined;
  return version
    ? `Cozystack ${version.text} is outside the versions this tool knows (${KNOWN_LINES[0]} to ${KNOWN_LINES.at(-1)})`
    : 'The Cozystack version is unknown';
}
