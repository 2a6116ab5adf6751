import type { ObjectRef } from '../resources/object.js';
import type { Command } from '../support/shell.js';

interface Aimed<Type extends string> {
  readonly type: Type;
  /** Every object that it acts on, all of one kind. Empty for a listing, and for advice about no object. */
  readonly targets: readonly ObjectRef[];
}

/** How a shell picks the same targets again. It is printed only where they are too many to name. */
export interface Selection {
  readonly namespace?: string;
  readonly labels?: string;
  /** Paths such as `.spec.suspend`, which `where` knows as $3, $4 and so on. */
  readonly columns?: readonly string[];
  /** An awk condition. */
  readonly where?: string;
}

interface Write<Type extends string> extends Aimed<Type> {
  readonly selection?: Selection;
}

export interface Read extends Aimed<'read'> {
  readonly command: Command;
  /** It prints a log, which the doctor may have quoted already. */
  readonly showsLog?: true;
}

export type Goal =
  | { readonly is: 'condition'; readonly condition: string }
  /** `path` is written as `.status.ready`. */
  | { readonly is: 'field'; readonly path: string; readonly value: string }
  | { readonly is: 'rollout' }
  | { readonly is: 'deleted' }
  /** The incident that holds the step is gone. */
  | { readonly is: 'resolved' };

export interface Wait extends Aimed<'wait'> {
  readonly goal: Goal;
  /** In milliseconds. */
  readonly timeout: number;
}

export type JsonPatch = readonly {
  readonly op: 'test' | 'add' | 'replace' | 'remove';
  readonly path: string;
  readonly value?: unknown;
}[];

export interface Patch extends Write<'patch'> {
  readonly change: { readonly merge: Readonly<Record<string, unknown>> } | { readonly json: JsonPatch };
  readonly subresource?: 'status';
}

/** Null removes the key. */
export type Entries = Readonly<Record<string, string | null>>;

export interface Annotate extends Write<'annotate'> {
  readonly entries: Entries;
}

export interface Label extends Write<'label'> {
  readonly entries: Entries;
}

export type Restart = Write<'restart'>;

export interface Scale extends Write<'scale'> {
  readonly from: number;
  readonly to: number;
}

export interface NodeTaint {
  readonly key: string;
  readonly value?: string;
  readonly effect: 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';
}

export interface Taint extends Write<'taint'> {
  readonly taint: NodeTaint;
  readonly removes: boolean;
}

export type Delete = Write<'delete'>;

/** Work for a person. Its command, if any, is printed and never run. */
export interface Manual extends Aimed<'manual'> {
  readonly command?: Command;
}

export type Change = Patch | Annotate | Label | Restart | Scale | Taint | Delete;
export type Operation = Read | Wait | Change | Manual;

export type Effect = 'read' | 'write' | 'manual';

export const isChange = (operation: Operation): operation is Change => effectOf(operation) === 'write';

export const effectOf = ({ type }: Pick<Operation, 'type'>): Effect =>
  type === 'read' || type === 'wait' ? 'read' : type === 'manual' ? 'manual' : 'write';
