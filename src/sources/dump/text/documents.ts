import { isRecord } from '../../../support/collections.js';
import type { Bytes } from '../bytes.js';
import { BadFile, cutShort, NoObjects } from '../errors.js';
import { LIMITS, MIB } from '../limits.js';
import { decoded } from './decode.js';
import { InlineLogs } from './inline-logs.js';
import type { LogSink } from './inline-logs.js';
import { JsonSplitter } from './json-splitter.js';
import { Lines } from './lines.js';
import { Margin } from './margin.js';
import { looksLikeObjects } from './splitter.js';
import type { Receiver } from './splitter.js';
import { stderrIn } from './stderr.js';
import { Summaries } from './summaries.js';
import { startsYaml, YamlSplitter } from './yaml-splitter.js';

const MARKER = /^(?:---|\.\.\.)(?:\s|$)/;
const JSON_START = /^\s*(?:\{\s*(?:["}#]|\w+: |$)|\[\s*(?:[[\]{]|$))/;
// An inner line of YAML or JSON, a closing bracket, or the middle of compact JSON.
const FRAGMENT =
  /^ +(?:- +)?[a-z][\w./-]*:(?:\s|$)|^\s*"[^"]+": |^[\s,]*[\]}][\]},\s]*$|"(?:apiVersion|uid|resourceVersion|lastTransitionTime)":|"kind":"\w*List"/;
const FIRST_KEY = 'apiVersion:';
const FENCE = '```';
const MOST_ERRORS = 1000;

/** What a file held besides documents. */
export interface Remarks {
  /** kubectl's error lines. */
  errors: string[];
  readonly summaries: Summaries;
  /** Text that was neither a document nor stderr. */
  hasOtherText?: boolean;
  /** The first line that belongs to an object and stands outside any. */
  strayLine?: number;
  /** cozyreport's comment on a read that it did not finish. */
  truncated?: boolean;
  /** It ends inside a container's log, so whatever came after that is missing. */
  endsInLog?: boolean;
  /** The last line of a lone YAML object has no line break, which is all that would show of a cut there. */
  endsAbruptly?: boolean;
}

/** Finds the JSON and YAML documents in any text, by their own form: what stands around them need not be known. */
export class DocumentReader {
  readonly #remarks: Remarks = { errors: [], summaries: new Summaries() };
  readonly #lines = new Lines((text, line, startsLine) => this.#take(text, line, startsLine));
  readonly #logs: InlineLogs;
  #json: JsonSplitter | undefined;
  #yaml: YamlSplitter | undefined;
  #quoting: Margin | undefined;
  #margin: Margin | undefined;
  #isFenced = false;
  #skipsLine = false;
  #last = '';
  #metObjects = false;
  #isParsing = false;
  /** How much text came before the first document; undefined once there is one. */
  #preamble: number | undefined = 0;

  constructor(
    private readonly name: string,
    private readonly receiver: Receiver,
    logSink?: LogSink,
  ) {
    this.#logs = new InlineLogs(logSink);
  }

  /** After an error: it lay in the text, and nothing in the text looked like a Kubernetes object. */
  get failedOnOtherText(): boolean {
    return this.#isParsing && !this.#metObjects;
  }

  async read(bytes: Bytes): Promise<Remarks> {
    for await (const text of decoded(this.name, bytes)) this.write(text);
    return this.end();
  }

  write(text: string): void {
    this.#metObjects ||= looksLikeObjects(text);
    this.#isParsing = true;
    this.#lines.write(text);
    this.#isParsing = false;
    if (this.#preamble === undefined || this.#logs.isOpen || (this.#preamble += text.length) <= LIMITS.preamble) return;
    throw new NoObjects(this.name, `holds no Kubernetes objects in its first ${LIMITS.preamble / MIB} MiB`, 'unknown');
  }

  end(): Remarks {
    let lacksBreak = true;
    this.#isParsing = true;
    try {
      lacksBreak = this.#lines.end();
      if (this.#json || (lacksBreak && FIRST_KEY.startsWith(this.#last))) throw cutShort(this.name);
      const isInside = lacksBreak && !this.#yaml?.isInterrupted && !this.#skipsLine;
      const document = this.#endYaml();
      if (isInside && isRecord(document) && !('items' in document)) {
        if (/[:-]\s*$/.test(this.#last)) throw cutShort(this.name);
        this.#remarks.endsAbruptly = !/["'\]}`]\s*$/.test(this.#last);
      }
      this.#remarks.endsInLog = this.#logs.isOpen;
      return this.#remarks;
    } catch (error) {
      throw error instanceof BadFile && lacksBreak && this.#yaml ? cutShort(this.name) : error;
    }
  }

  #take(text: string, line: number, startsLine: boolean): void {
    if (this.#logs.take(text, startsLine)) return;
    this.#last = text;
    if (startsLine) this.#startLine(text, line);
    else if (this.#skipsLine) return;
    else if (this.#yaml) this.#yaml.continueLine(text, line);
    else this.#takeJson(text, line);
  }

  #startLine(whole: string, line: number): void {
    if ((this.#json || this.#yaml) && this.#continues(this.#quoting?.strip(whole) ?? whole, line)) return;
    this.#endYaml();
    if (whole.includes(FENCE)) this.#isFenced = true;
    this.#quoting = Margin.quotingOf(whole);
    const unquoted = this.#quoting?.strip(whole) ?? whole;
    this.#margin = Margin.of(unquoted) ?? this.#margin;
    const inner = this.#margin?.strip(unquoted);
    if (inner === undefined) this.#margin = undefined;
    const text = inner ?? unquoted;
    this.#skipsLine = this.#isAside(text);
    if (!this.#skipsLine) this.#startDocument(MARKER.test(text) ? text.slice(3).trimStart() : text, line);
  }

  /** False if the open document ended before this line. */
  #continues(whole: string, line: number): boolean {
    const inner = this.#margin?.strip(whole);
    const text = inner ?? whole;
    this.#skipsLine = this.#isAside(text);
    if (this.#skipsLine) return true;
    if (this.#margin && inner === undefined && whole.trim() !== '') {
      if (this.#margin.isIndent) this.#endYaml();
      this.#margin = undefined;
    }
    if (this.#json) {
      this.#takeJson(text, line);
      return true;
    }
    if (MARKER.test(text) || (!text.startsWith(' ') && (JSON_START.test(text) || Margin.of(text)))) return false;
    if (!this.#yaml?.takeLine(this.#unfenced(text), line)) return false;
    // The first line after a document is held back by it.
    if (this.#yaml.isInterrupted) this.#remarks.summaries.take(text);
    return true;
  }

  /** A chat sets the closing fence at the end of the last line. */
  #unfenced(text: string): string {
    return this.#isFenced ? text.replace(/(?<=.)```[ \t]*$/m, '') : text;
  }

  #isAside(text: string): boolean {
    if (text.startsWith('# [cozyreport] TRUNCATED')) return (this.#remarks.truncated = true);
    // Inside a document, an indented line is content whatever it says.
    const sort = text.startsWith(' ') && (this.#yaml || this.#json) ? undefined : stderrIn(text);
    if (sort === 'error' && this.#remarks.errors.length < MOST_ERRORS) this.#remarks.errors.push(text.trim());
    return sort !== undefined;
  }

  #startDocument(text: string, line: number): void {
    if (JSON_START.test(text)) return this.#takeJson(text, line);
    if (startsYaml(text) && !(/^[a-z]/.test(text) && FRAGMENT.test(text))) {
      this.#preamble = undefined;
      this.#yaml = new YamlSplitter(this.name, this.receiver, text, line);
      return;
    }
    this.#skipsLine = true;
    if (/^\s*(?:[#%]|$)/.test(text)) return;
    this.#remarks.summaries.take(text);
    this.#remarks.hasOtherText = true;
    if (FRAGMENT.test(text)) this.#remarks.strayLine ??= line;
  }

  #endYaml(): unknown {
    const { value, strayLine } = this.#yaml?.end() ?? {};
    this.#yaml = undefined;
    this.#remarks.strayLine ??= strayLine;
    return value;
  }

  /** One line may hold many values. */
  #takeJson(whole: string, line: number): void {
    for (let text = whole; ;) {
      if (!this.#json) {
        if (/^\s*(?:[\]}]|,\s*["\]}])/.test(text)) this.#remarks.strayLine ??= line;
        if (!/^[\s,]*[{[]/.test(text)) return;
        text = text.replace(/^[\s,]+/, '');
        this.#preamble = undefined;
        this.#json = new JsonSplitter(this.name, line, this.receiver);
      }
      const end = this.#json.write(text, line);
      if (end === undefined) return;
      this.#json = undefined;
      text = text.slice(end);
      // Compact JSON has no final line break, so an appended output, an error or a prompt starts on the same line.
      if (/^(?:[^\s,{[\]}]|\[[^[\]{\s])/.test(text)) return this.#startLine(text, line);
    }
  }
}
