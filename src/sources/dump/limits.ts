import { DoctorError } from '../../support/errors.js';

export const MIB = 2 ** 20;

/** Dumps come from strangers. docs/dumps.md states these. */
export const LIMITS = {
  /** All that one run unpacks or takes from a pipe. */
  bytes: 2048 * MIB,
  /** How many times a gzip stream or a zip may grow, once it is past `smallStream`. */
  growth: 500,
  smallStream: 64 * MIB,
  entries: 500_000,
  /** Folders, archives and gzip inside each other. */
  wrappers: 6,
  /** The text before a file's first document. */
  preamble: 16 * MIB,
  /** The text of one object. */
  objectText: 64 * MIB,
  /** The logs that stand between objects, which are kept until it is known which are wanted. Later ones are passed over. */
  heldLogs: 128 * MIB,
  nesting: 200,
  /** How many times its own text a YAML document may grow through aliases. */
  aliasGrowth: 50,
} as const;

export class LimitError extends DoctorError {
  constructor(name: string, excess: string) {
    super(`Cannot read ${name}: it ${excess}.`, 'If you trust it, pass only the files or objects that matter.');
  }
}

export function limitGrowth(name: string, packed: number, unpacked: number): void {
  if (unpacked > LIMITS.smallStream && unpacked > packed * LIMITS.growth)
    throw new LimitError(name, `unpacks to more than ${LIMITS.growth} times its size`);
}

/** What one run has used of the limits. */
export class Budget {
  #bytes = 0;
  #entries = 0;

  constructor(readonly signal?: AbortSignal) {}

  /** Refuses a size that an archive announces, before any of it is unpacked. */
  expect(name: string, bytes: number): void {
    if (bytes > LIMITS.bytes) throw new LimitError(name, `unpacks to more than ${LIMITS.bytes / MIB} MiB`);
  }

  spend(name: string, bytes: number): void {
    this.signal?.throwIfAborted();
    this.expect(name, (this.#bytes += bytes));
  }

  countEntries(name: string, entries = 1): void {
    this.signal?.throwIfAborted();
    this.#entries += entries;
    if (this.#entries > LIMITS.entries) throw new LimitError(name, `has more than ${LIMITS.entries} entries`);
  }
}
