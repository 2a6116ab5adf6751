import type { LogOrder, LogTarget } from '../snapshot/evidence-requests.js';
import type { Log } from '../snapshot/evidence.js';

export interface TailLimit {
  readonly lines: number;
  readonly bytes: number;
}

const MIB = 2 ** 20;

/** A controller speaks of all its objects, so more of its log is needed to find one. */
export const TAILS: Readonly<Record<LogOrder['of'], TailLimit>> = {
  container: { lines: 500, bytes: MIB },
  controller: { lines: 2000, bytes: 4 * MIB },
};

const LINE_FEED = 0x0a;
// What the kubelet answers, and kubectl prints into a collector's file, in place of a log.
const IN_PLACE_OF_A_LOG =
  /^(?:unable to retrieve container logs for |failed to try resolving symlinks in path |Error from server.*(?:previous terminated container|is waiting to start|containerLogs\/|"pods\/log"|is terminated$)|Request log error: |Defaulted container "|Found \d+ pods, using |# \[cozyreport\]).*\n?/gm;

/** Keeps the last whole lines of a stream, in bounded memory. Half a password would not be recognised as one. */
export class Tail {
  #chunks: Buffer[] = [];
  #size = 0;
  #startsMidLine = false;

  constructor(private readonly limit: TailLimit) {}

  write(chunk: Buffer): void {
    this.#chunks.push(chunk);
    if ((this.#size += chunk.length) > 2 * this.limit.bytes) this.#chunks = [this.#lastBytes()];
  }

  end(): string {
    const bytes = this.#lastBytes();
    const start = this.#startsMidLine ? bytes.indexOf(LINE_FEED) + 1 || bytes.length : 0;
    const lines = bytes
      .toString('utf8', start)
      .replace(IN_PLACE_OF_A_LOG, '')
      .split(/(?<=\n)/);
    return lines.slice(-this.limit.lines).join('');
  }

  #lastBytes(): Buffer {
    const all = Buffer.concat(this.#chunks);
    const excess = all.length - this.limit.bytes;
    if (excess > 0) this.#startsMidLine = all[excess - 1] !== LINE_FEED;
    this.#size = Math.min(all.length, this.limit.bytes);
    return all.subarray(Math.max(0, excess));
  }
}

export function tailOf(content: Buffer, limit: TailLimit): string {
  const tail = new Tail(limit);
  tail.write(content);
  return tail.end();
}

export const failedLog = (target: LogTarget, reason: string): Log => ({
  ...target,
  state: 'unreadable',
  reason,
  text: '',
});

/** Of the answers to one order. A previous run that the node has cleared away is no loss beside the current one. */
export function tellingLogs(answers: readonly Log[]): readonly Log[] {
  const read = answers.filter(({ state }) => state !== 'unreadable');
  return read.length > 0 ? read : answers.slice(0, 1);
}
