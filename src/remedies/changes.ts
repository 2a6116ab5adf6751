import type { Run } from '../facts/run.js';
import { refOf } from '../resources/object.js';
import type { ObjectRef, Referent } from '../resources/object.js';
import type { Command } from '../support/shell.js';
import { formatTime } from '../support/time.js';
import type {
  Annotate,
  Change,
  Delete,
  Entries,
  JsonPatch,
  Label,
  Manual,
  NodeTaint,
  Patch,
  Restart,
  Scale,
  Selection,
  Taint,
} from './operation.js';

/** One object, or several of one kind. They need not have been read. */
export type Targets = Referent | readonly Referent[];

export const refsOf = (targets: Targets): ObjectRef[] => [targets].flat().map(refOf);

export const mergePatch = (targets: Targets, merge: Readonly<Record<string, unknown>>): Patch => ({
  type: 'patch',
  targets: refsOf(targets),
  change: { merge },
});

/** A path that holds a list index needs a `test` before it, as the list may have changed. */
export const jsonPatch = (targets: Targets, json: JsonPatch): Patch => ({
  type: 'patch',
  targets: refsOf(targets),
  change: { json },
});

export const statusPatch = (targets: Targets, status: Readonly<Record<string, unknown>>): Patch => ({
  ...mergePatch(targets, { status }),
  subresource: 'status',
});

export const annotate = (targets: Targets, entries: Entries): Annotate => ({
  type: 'annotate',
  targets: refsOf(targets),
  entries,
});

export const label = (targets: Targets, entries: Entries): Label => ({
  type: 'label',
  targets: refsOf(targets),
  entries,
});

/** Of Deployments, StatefulSets or DaemonSets. */
export const restart = (targets: Targets): Restart => ({ type: 'restart', targets: refsOf(targets) });

export const scale = (target: Referent, { from, to }: Pick<Scale, 'from' | 'to'>): Scale => ({
  type: 'scale',
  targets: refsOf(target),
  from,
  to,
});

export const addTaint = (nodes: Targets, taint: NodeTaint): Taint => ({
  type: 'taint',
  targets: refsOf(nodes),
  taint,
  removes: false,
});

export const removeTaint = (nodes: Targets, taint: NodeTaint): Taint => ({ ...addTaint(nodes, taint), removes: true });

export const uncordon = (nodes: Targets): Patch => mergePatch(nodes, { spec: { unschedulable: false } });

/** It does not wait for finalizers: follow it with `untilDeleted` where the next step needs the object gone. */
export const deleteObject = (targets: Targets): Delete => ({ type: 'delete', targets: refsOf(targets) });

/** Asks a Flux controller for a pass. `forceAt` and `resetAt` count only with the same value as the request. */
export function requestReconcile(targets: Targets, { now }: Run, ...also: ('forceAt' | 'resetAt')[]): Annotate {
  const stamps = ['requestedAt', ...also].map((key) => [`reconcile.fluxcd.io/${key}`, formatTime(now)] as const);
  return annotate(targets, Object.fromEntries(stamps));
}

export const selectedBy = <C extends Change>(change: C, selection: Selection): C => ({ ...change, selection });

/** For another program (talosctl, cmctl, virtctl), an editor, or a command that needs a person's eye. */
export const byHand = (command?: Command, targets: Targets = []): Manual => ({
  type: 'manual',
  targets: refsOf(targets),
  command,
});
