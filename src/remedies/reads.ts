import { refOf } from '../resources/object.js';
import type { ObjectRef, Referent } from '../resources/object.js';
import { args, joined } from '../support/shell.js';
import type { Command } from '../support/shell.js';
import { kubectlIn, typeOf } from './kubectl-words.js';
import type { Read } from './operation.js';

type Flags = (...flags: Parameters<typeof args>) => Read;

const read = (targets: readonly ObjectRef[], ...parts: Command[]): Read => ({
  type: 'read',
  targets,
  command: joined(...parts),
});

/** get(release)`-o yaml` */
export function get(object: Referent): Flags {
  const ref = refOf(object);
  return (...flags) => read([ref], kubectlIn(ref.namespace), args`get ${typeOf(ref)} ${ref.name}`, args(...flags));
}

/** list('pods', namespace)`-o wide`, or list('nodes')`` */
export const list =
  (resources: string, namespace?: string): Flags =>
  (...flags) =>
    read([], kubectlIn(namespace), args`get ${resources}`, args(...flags));

export function describe(object: Referent): Read {
  const ref = refOf(object);
  return read([ref], kubectlIn(ref.namespace), args`describe ${typeOf(ref)} ${ref.name}`);
}

export const describePods = (namespace: string | undefined, labels: string): Read =>
  read([], kubectlIn(namespace), args`describe pods -l ${labels}`);

export const listApiResources = (group: string): Read =>
  read([], kubectlIn(undefined), args`api-resources --api-group=${group}`);

export function listEvents(object: Referent): Read {
  const ref = refOf(object);
  return { ...list('events', ref.namespace)`--field-selector involvedObject.name=${ref.name}`, targets: [ref] };
}

export const listWarnings = (namespace: string | undefined): Read =>
  list('events', namespace)`--field-selector type=Warning`;

interface LogOptions {
  /** Without one, all containers. */
  readonly container?: string;
  readonly previous?: boolean;
  readonly tail?: number;
}

const logFlags = ({ container, previous, tail = 50 }: LogOptions) =>
  joined(
    container ? args`-c ${container}` : args`--all-containers`,
    previous ? args`--previous` : args``,
    args`--tail=${tail}`,
  );

/** Of a pod, or of the pod that kubectl picks from a workload. */
export function showLog(object: Referent, options: LogOptions = {}): Read {
  const ref = refOf(object);
  const subject = ref.kind === 'Pod' ? args`logs ${ref.name}` : args`logs ${typeOf(ref)}/${ref.name}`;
  return { ...read([ref], kubectlIn(ref.namespace), subject, logFlags(options)), showsLog: true };
}

export const showLogs = (namespace: string, labels: string, options: LogOptions = {}): Read => ({
  ...read([], kubectlIn(namespace), args`logs -l ${labels}`, logFlags(options)),
  showsLog: true,
});

/** Another program's query, such as `linstor resource list`. The caller vouches that it changes nothing, and ends. */
export const query = (command: Command, ...targets: Referent[]): Read => read(targets.map(refOf), command);
