import { parseTime } from '../../support/time.js';
import { messageIn } from './formats.js';
import type { Level } from './formats.js';

/** One thing that a program said: a line, with its continuation or the gist of its stack trace. */
export interface Entry {
  level?: Level;
  text: string;
  /** Its first line as it was written, with the fields that `text` leaves out. */
  readonly line: string;
  /** In epoch milliseconds, where the kubelet stamped it. */
  readonly time?: number;
}

const LONGEST_LINE = 32 * 1024;
const MOST_CONTINUATIONS = 3;

const KUBELET_STAMP = /^(\d{4}-\d\d-\d\dT[\d:]{8}\.\d{9}(?:Z|[+-][\d:]{5}))(?: std(?:out|err) [FP])?(?: |$)/;
// eslint-disable-next-line no-control-regex
const COLOUR = /\u001b\[[\d;?]*[A-Za-z]/g;

const CRASH = /^(panic: |fatal error: |Exception in thread |thread '.*' panicked|Unhandled exception|Uncaught )/;
const EXCEPTION = /^(?:[\w$]+\.)*[\w$]*(?:Exception|Error)(?: \[\w+\])?(?::|$)/;
const GO_POSITION = /^\s+(\S+\.(?:go|s):\d+)(?: |$)/;
const GO_FUNCTION = /^(created by \S+( in goroutine \d+)?|[^\s(]+(\(.*)?)$/;
const GO_RUNTIME = /^(runtime[./]|panic\(|created by |k8s\.io\/apimachinery\/pkg\/util\/runtime)/;
const PYTHON_FRAME = /^\s+File "(?:[^"]*\/)?([^"/]+)", line (\d+)/;
const FRAME = /^\s+(at |\.\.\. \d+ |from \S+:\d+|\d+: )/;
const CAUSED_BY = 'Caused by: ';
// A stack trace in one field of a structured line.
const FRAMES_WITHIN = /\r?\n[ \t]+(?:at |\.\.\. \d+ |--- End of ).*/g;
// What stands around a stack trace or a usage text, and says nothing itself.
const SCAFFOLD =
  /^(goroutine \d+ |\[signal |Emitted 'error' event|During handling of the above|The above exception was|Node\.js v\d|note: run with `RUST_|stack backtrace:|exit status \d+$|\S+\.[cm]?js:\d+$|node:\S+:\d+$|Stack trace|\d+\. (0x|\S+ @ 0x|DB::))/;
const USAGE =
  /^(Usage( of \S+)?:|(Global )?Flags:|Options:|Available Commands:|Examples:|(Use|Run|See|Try) ["'].*--help)/i;
const POSTGRES_DETAIL = /^(?:\[\d+\] )?(?:\S+ )?((?:DETAIL|HINT): .*)/;

/** Gathers lines into entries. A stack trace leaves its error, its deepest cause and the place of a crash. */
class Gatherer {
  readonly entries: Entry[] = [];
  #continuations = 0;
  #inUsage = false;
  #wantsPlace = false;
  /** Inside a Python traceback: its latest frame. */
  #traceback?: string;
  /** The latest exception, with its text before any "Caused by". */
  #thrown?: { entry: Entry; text: string };

  add(line: string, next: string, time: number | undefined): void {
    if (line.startsWith('Traceback (most recent call last)')) this.#traceback = '';
    else if (USAGE.test(line)) this.#inUsage = true;
    else if (!/[\p{L}\d]/u.test(line) || SCAFFOLD.test(line) || GO_POSITION.test(line)) return;
    else if (GO_POSITION.test(next) && GO_FUNCTION.test(line)) this.#goFrame(line, next);
    else if (/^\s/.test(line) && !messageIn(line.trim()).level) this.#indented(line);
    else this.#said(line.trim(), time);
  }

  #goFrame(line: string, position: string): void {
    const last = this.entries.at(-1);
    if (!last || !this.#wantsPlace || GO_RUNTIME.test(line)) return;
    const name = line.replace(/\([^()]*\)$/, '').replace(/^.*\//, '');
    last.text += ` (in ${name}, ${GO_POSITION.exec(position)?.[1]?.split('/').at(-1)})`;
    this.#wantsPlace = false;
  }

  #indented(line: string): void {
    const [, file, number] = PYTHON_FRAME.exec(line) ?? [];
    if (file) this.#traceback = ` (in ${file}:${number})`;
    else if (FRAME.test(line)) this.#continuations = 0;
    else if (this.#traceback === undefined && !this.#inUsage && !this.#continue(line.trim()) && !this.entries.length)
      this.entries.push({ text: line.trim(), line });
  }

  #continue(text: string): boolean {
    const last = this.entries.at(-1);
    if (!last || this.#continuations === 0) return false;
    this.#continuations--;
    last.text += ` ${text}`;
    return true;
  }

  #cause(cause: string, last: Entry): void {
    const thrown = (this.#thrown ??= { entry: last, text: last.text });
    // The lines between an exception and its cause are the rest of its message.
    this.entries.length = this.entries.lastIndexOf(thrown.entry) + 1;
    thrown.entry.text = `${thrown.text}; caused by ${cause}`;
    if (thrown.entry.level !== 'fatal') thrown.entry.level = 'error';
  }

  #said(line: string, time: number | undefined): void {
    const last = this.entries.at(-1);
    const { level, text } = messageIn(line);
    const detail = POSTGRES_DETAIL.exec(text)?.[1];
    if (last && detail) last.text += ` ${detail}`;
    else if (last && line.startsWith(CAUSED_BY)) this.#cause(line.slice(CAUSED_BY.length), last);
    else if (!level && text === line && last?.text.endsWith(':') && !this.#inUsage && this.#continue(text)) return;
    else {
      const isCrash = CRASH.test(text);
      const isThrown = this.#traceback !== undefined || EXCEPTION.test(text);
      const entry: Entry = {
        level: isCrash ? 'fatal' : isThrown && level !== 'fatal' ? 'error' : level,
        text: text.replace(FRAMES_WITHIN, '') + (this.#traceback ?? ''),
        line,
        time,
      };
      this.entries.push(entry);
      if (isCrash || isThrown) this.#thrown = { entry, text: entry.text };
      else if (level || text !== line) this.#thrown = undefined;
      this.#continuations = /[:<]$/.test(text) ? MOST_CONTINUATIONS : 0;
      this.#wantsPlace = isCrash;
      this.#inUsage = false;
      this.#traceback = undefined;
    }
  }
}

export function entriesOf(log: string): Entry[] {
  const lines = log.split('\n').map((whole) => {
    const [stamp = '', time] = KUBELET_STAMP.exec(whole) ?? [];
    const line = whole.slice(stamp.length, LONGEST_LINE).replace(COLOUR, '').trimEnd();
    // A progress bar redraws its line.
    return { line: line.slice(line.lastIndexOf('\r') + 1), time: parseTime(time) };
  });
  const gatherer = new Gatherer();
  lines.forEach(({ line, time }, index) => gatherer.add(line, lines[index + 1]?.line ?? '', time));
  return gatherer.entries;
}
