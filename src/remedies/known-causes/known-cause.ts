import type { ValuesOrigin } from '../../facts/releases/values-origin.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import type { ObjectRef } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import type { Step } from '../step.js';

/** Where a signature was seen. */
export interface Sighting {
  readonly resource: ObjectRef;
  /** `Pod tenant-a/web-0` */
  readonly name: string;
  /** Where a lasting change is made: `the values of the Redis application cache`. */
  readonly settings: string;
  /** The same as an object to patch, unless the finding's object was not read. */
  readonly origin?: ValuesOrigin;
  /** The failing pods that the finding speaks for. */
  readonly pods: readonly Pod[];
  readonly snapshot: Snapshot;
  /** The signature's named groups. Anyone can write a log, so they go into prose and reads, and never aim a change. */
  readonly parts: Readonly<Record<string, string | undefined>>;
}

export interface KnownCause {
  readonly id: string;
  /** Matched against one line of a finding. Bound each repetition: a line can be 32 KiB of a tenant's text. */
  readonly signature: RegExp;
  /** A line that also matches this has another meaning. */
  readonly unless?: RegExp;
  /** Some line of the same finding must match this too. */
  readonly alongWith?: RegExp;
  /** Matched against `Kind.group/namespace/name`. It keeps a tenant's log from prompting a change to the platform. */
  readonly about?: RegExp;
  /** A line that it matches, for the reference. */
  readonly example: string;
  readonly meaning: string;
  /** The first Cozystack version without the fault in each release line, oldest first. Later lines have the fix. */
  readonly fixedIn?: readonly string[];
  /** Without one, the changelog of the version that fixes it. */
  readonly link?: string;
  /** The step to upgrade follows from `fixedIn`. */
  remedy?(sighting: Sighting): readonly Maybe<Step>[];
}

export const troubleshooting = (page: string): string =>
  `https://cozystack.io/docs/v1.6/operations/troubleshooting/${page}/`;

export const kubernetesDocs = (page: string): string => `https://kubernetes.io/docs/${page}/`;

/** The checks of webhooks, probes, image pulls, ACME and Helm tell these errors apart themselves, and know more. */
export const TOLD_ELSEWHERE =
  /calling webhook|conversion webhook|\bprobe\b|ImagePull|pull\w* (?:and unpack )?image|resolve reference|self check|\bHelm \w+ (?:.{0,200} )?failed/i;

/** For `about`: advice on a program and its pods is wrong for a VM, a disk, a volume, a node, a source or a backup. */
export const RUNS_A_PROGRAM =
  /^(?!(?:Node|PersistentVolume\w*)\/|\w+\.(?:(?:cdi\.)?kubevirt|source\.\w+\.fluxcd|velero|backups\.cozystack)\.io\/)/;
