import { pathOf } from '../resources/object.js';
import type { ObjectRef } from '../resources/object.js';
import { groupBy, present, unique } from '../support/collections.js';
import { args, awk, cozy, forEachLine, inTurn, joined, pipeline } from '../support/shell.js';
import type { Command } from '../support/shell.js';
import { formatDuration } from '../support/time.js';
import { kubectlIn, typeOf } from './kubectl-words.js';
import type { Change, Entries, Goal, Operation, Selection, Taint, Wait } from './operation.js';

/** What only the run knows of a step. */
export interface Setting {
  /** The id of the incident that holds it. */
  readonly incident?: string;
  /** The run's `-n` and `--config`, which a second run needs to see the same incident. */
  readonly namespace?: string;
  readonly config?: string;
  /** Ignored objects, which a selection leaves out. */
  readonly spared?: readonly ObjectRef[];
}

const MOST_NAMED = 4;

const pairsOf = (entries: Entries) =>
  Object.entries(entries).map(([key, value]) => (value === null ? `${key}-` : `${key}=${value}`));

const taintWord = ({ taint: { key, value, effect }, removes }: Taint) =>
  removes ? `${key}:${effect}-` : `${key}${value ? `=${value}` : ''}:${effect}`;

/** The words before the targets' type, and those after their names. */
function wordsOf(change: Change): [verb: Command, rest: Command] {
  switch (change.type) {
    case 'patch': {
      const part = change.subresource ? args`--subresource=${change.subresource}` : args``;
      const [type, body] = 'merge' in change.change ? ['merge', change.change.merge] : ['json', change.change.json];
      return [args`patch`, joined(part, args`--type=${type} -p ${JSON.stringify(body)}`)];
    }
    case 'annotate':
    case 'label':
      return [args`${change.type}`, args`--overwrite ${pairsOf(change.entries)}`];
    case 'restart':
      return [args`rollout restart`, args``];
    case 'scale':
      return [args`scale`, args`--replicas=${change.to}`];
    case 'taint':
      return [args`taint`, args`${taintWord(change)}`];
    case 'delete':
      return [args`delete`, args`--wait=false`];
  }
}

/** One command for each namespace. `rollout` and `scale` are better known with `type/name`. */
function onEach(targets: readonly ObjectRef[], verb: Command, rest: Command, slashed: boolean): Command | undefined {
  const [first] = targets;
  if (!first) return undefined;
  const type = typeOf(first);
  const commands = [...groupBy(targets, ({ namespace }) => namespace ?? '')].map(([namespace, inside]) => {
    const names = inside.map(({ name }) => name);
    const objects = slashed ? args`${names.map((name) => `${type}/${name}`)}` : args`${type} ${names}`;
    return joined(kubectlIn(namespace), verb, objects, rest);
  });
  return inTurn(...commands);
}

function onSelected(type: string, selection: Selection, apply: Command, spared: readonly ObjectRef[]): Command {
  const { namespace, labels, columns = [], where } = selection;
  const fields = ['.metadata.namespace', '.metadata.name', ...columns].map((field) => `:${field}`).join(',');
  const listing = joined(
    kubectlIn(namespace),
    namespace ? args`get ${type}` : args`get ${type} -A`,
    labels ? args`-l ${labels}` : args``,
    args`--no-headers -o custom-columns=${fields}`,
  );
  const others = unique(spared.map(pathOf)).map((path) => `$1"/"$2!=${JSON.stringify(path)}`);
  const condition = present([where && (others.length > 0 ? `(${where})` : where), ...others]).join(' && ');
  return pipeline(listing, awk(`${condition} {print "-n",$1,$2}`.trim()), forEachLine(apply));
}

/** xargs adds each name at the end, where `annotate` and `label` take only pairs. */
function asPatch(change: Change): Change {
  if (change.type !== 'annotate' && change.type !== 'label') return change;
  const metadata = { [change.type === 'label' ? 'labels' : 'annotations']: change.entries };
  return { type: 'patch', targets: change.targets, change: { merge: { metadata } } };
}

function changeCommand(change: Change, { spared = [] }: Setting): Command | undefined {
  const { selection } = change;
  const ignored = new Set(selection ? spared.map(pathOf) : []);
  const targets = change.targets.filter((target) => !ignored.has(pathOf(target)));
  const [first] = targets;
  if (!first || !selection || targets.length <= MOST_NAMED)
    return onEach(targets, ...wordsOf(change), change.type === 'restart' || change.type === 'scale');
  const type = typeOf(first);
  const [verb, rest] = wordsOf(asPatch(change));
  return onSelected(type, selection, joined(kubectlIn(undefined), verb, args`${type}`, rest), spared);
}

function goalWords(goal: Goal): Command {
  if (goal.is === 'condition') return args`--for=condition=${goal.condition}`;
  return goal.is === 'field' ? args`--for=jsonpath={${goal.path}}=${goal.value}` : args`--for=delete`;
}

/** The flags with which another run of the doctor sees the same incidents. */
export const viewFlags = ({ namespace, config }: Setting): Command =>
  joined(namespace ? args`-n ${namespace}` : args``, config ? args`--config=${config}` : args``);

function waitCommand({ targets, goal, timeout }: Wait, setting: Setting): Command | undefined {
  const limit = formatDuration(timeout);
  if (goal.is === 'resolved') {
    const own = setting.incident ? args`--incident ${setting.incident}` : args``;
    return cozy(joined(args`doctor`, own, viewFlags(setting), args`--wait ${limit}`));
  }
  return goal.is === 'rollout'
    ? onEach(targets, args`rollout status`, args`--timeout=${limit}`, true)
    : onEach(targets, args`wait`, joined(goalWords(goal), args`--timeout=${limit}`), true);
}

/** The one place where an operation becomes shell text. */
export function commandOf(operation: Operation, setting: Setting = {}): Command | undefined {
  if (operation.type === 'read' || operation.type === 'manual') return operation.command;
  return operation.type === 'wait' ? waitCommand(operation, setting) : changeCommand(operation, setting);
}
