import type { LogTarget } from '../../../snapshot/evidence-requests.js';

const MARK = /==== (START|END) logs for container (\S+) of pod (?:([^\s/]+)\/)?(\S+) ====\s*$/;

/** Takes a container's log that `kubectl cluster-info dump` printed between marks, or declines it. */
export type LogSink = (target: LogTarget) => { write(text: string): void; end(): void } | undefined;

/** Takes the logs out of a text, since they may hold anything, objects too. */
export class InlineLogs {
  isOpen = false;
  #log: ReturnType<LogSink>;
  #last = '';

  constructor(private readonly sink?: LogSink) {}

  /** False for text that is no part of a log. */
  take(text: string, startsLine: boolean): boolean {
    if (!this.isOpen) return startsLine && text.startsWith('==== START') && this.#open(text);
    // A log's last line may lack its line break, so the mark can stand anywhere.
    this.#last = (startsLine ? '' : this.#last.slice(-1024)) + text;
    this.isOpen = !this.#last.includes('==== END') || MARK.exec(this.#last)?.[1] !== 'END';
    this.#log?.write(this.isOpen ? text : text.replace(MARK, ''));
    if (!this.isOpen) this.#log?.end();
    return true;
  }

  #open(line: string): boolean {
    const [, , container, namespace = '', pod = ''] = MARK.exec(line) ?? [];
    if (container) this.#log = this.sink?.({ namespace, pod, container, previous: false });
    return (this.isOpen = container !== undefined);
  }
}
