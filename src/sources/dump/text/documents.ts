import type { LogTarget } from '../../../snapshot/evidence-requests.js';
import { isRecord } from '../../../support/collections.js';
import type { Bytes } from '../bytes.js';
import { BadFile, cutShort } from '../errors.js';
import { JsonSplitter } from './json-splitter.js';
import { decoded, Lines } from './lines.js';
import type { Receiver } from './splitter.js';
import { TOP_KEY, YamlSplitter } from './yaml-splitter.js';

const ERROR =
  /^(?:kubectl(?:\.exe)? : )?(?:[Ee]rror(?: from server)?(?: \(\w+\))?:|Unable to connect|The connection to )/;
// The rest of stderr, and what surrounds output that was copied from a terminal or a chat.
const CHATTER =
  /^(?:[Ww]arning:|WARNING:|[IWEF]\d{4} \d\d:|No resources found|Cluster info dumped|kubectl(?:\.exe)? : |At line:\d|\+ |[$%>❯] |PS \S+>|[\w.-]{1,64}@\S{1,200}[$#] )/;
const POWERSHELL_TRACE = /^ +\+ (?:CategoryInfo|FullyQualifiedErrorId) /;
const TABLE = /^(?:NAMESPACE|NAME|LAST SEEN)(?: {2,}|\t)[A-Z]/;
const DESCRIPTION = /^Name: {2,}\S/;
const MARKER = /^(?:---|\.\.\.)(?:\s|$)/;
const JSON_START = /^\s*(?:\{|\[\s*(?:[[\]{]|$))/;
const YAML_START = /^( *)(?:apiVersion:|kind:|- +["']?\w+["']?:|- +[{&]|-\s*$)/;
const LOGS = /==== (START|END) logs for container (\S+) of pod (?:([^\s/]+)\/)?(\S+) ====\s*$/;
const MOST_ERRORS = 1000;

/** Takes a container's log that `kubectl cluster-info dump` printed between marks, or declines it. */
export type LogSink = (target: LogTarget) => { write(text: string): void; end(): void } | undefined;

/** What a file held besides documents. */
export interface Remarks {
  /** kubectl's error lines. */
  errors: string[];
  /** The first text that was neither a document nor stderr. */
  other?: 'table' | 'description' | 'text';
  /** cozyreport's comment on a read that it did not finish. */
  truncated?: boolean;
  /** The last line of a lone YAML object has no line break, which is all that would show of a cut there. */
  endsAbruptly?: boolean;
}

/** Finds the JSON and YAML documents in kubectl's output as people save it. */
export class DocumentReader {
  readonly #remarks: Remarks = { errors: [] };
  readonly #lines = new Lines((text, line, startsLine) => this.#take(text, line, startsLine));
  #json: JsonSplitter | undefined;
  #yaml: YamlSplitter | undefined;
  #indent = '';
  #inLogs = false;
  #log: ReturnType<LogSink>;
  #skipsLine = false;
  #last = '';

  constructor(
    private readonly name: string,
    private readonly receiver: Receiver,
    private readonly logSink?: LogSink,
  ) {}

  write(text: string): void {
    this.#lines.write(text);
  }

  end(): Remarks {
    let lacksBreak = true;
    try {
      lacksBreak = this.#lines.end();
      if (this.#json) throw cutShort(this.name);
      const document = this.#yaml?.end();
      if (lacksBreak && isRecord(document) && !('items' in document)) {
        if (/[:-]\s*$/.test(this.#last)) throw cutShort(this.name);
        this.#remarks.endsAbruptly = !/["'\]}]\s*$/.test(this.#last);
      }
      return this.#remarks;
    } catch (error) {
      throw error instanceof BadFile && lacksBreak && this.#yaml ? cutShort(this.name) : error;
    }
  }

  #take(text: string, line: number, startsLine: boolean): void {
    if (this.#inLogs) {
      // A log's last line may lack its line break, so the mark can stand anywhere.
      const tail = (startsLine ? '' : this.#last.slice(-1024)) + text;
      this.#last = tail;
      this.#inLogs = !tail.includes('==== END') || LOGS.exec(tail)?.[1] !== 'END';
      this.#log?.write(this.#inLogs ? text : text.replace(LOGS, ''));
      if (!this.#inLogs) this.#log?.end();
      return;
    }
    if (startsLine) this.#skipsLine = this.#isAside(text);
    if (this.#skipsLine) return;
    this.#last = text;
    if (this.#json) this.#takeJson(text, line);
    else if (startsLine) this.#startLine(text, line);
    else if (this.#yaml) this.#yaml.write(text, line, false);
    else this.#takeJson(text, line);
  }

  #isAside(text: string): boolean {
    if (text.startsWith(' ')) return !this.#yaml && !this.#json && POWERSHELL_TRACE.test(text);
    if (text.startsWith('# [cozyreport] TRUNCATED')) return (this.#remarks.truncated = true);
    if (text.startsWith('==== START') && LOGS.test(text)) {
      const [, , container = '', namespace = '', pod = ''] = LOGS.exec(text) ?? [];
      this.#log = this.logSink?.({ namespace, pod, container, previous: false });
      return (this.#inLogs = true);
    }
    if (!ERROR.test(text)) return CHATTER.test(text);
    if (this.#remarks.errors.length < MOST_ERRORS) this.#remarks.errors.push(text.trim());
    return true;
  }

  #startLine(whole: string, line: number): void {
    const text = this.#yaml && whole.startsWith(this.#indent) ? whole.slice(this.#indent.length) : whole;
    if (this.#yaml) {
      if (text.startsWith(' ') || !this.#endsYaml(text, this.#yaml)) return this.#yaml.write(text, line, true);
      const finished = this.#yaml;
      this.#yaml = undefined;
      finished.end();
    }
    const content = MARKER.test(whole) ? whole.slice(3).trimStart() : whole;
    if (JSON_START.test(content)) return this.#takeJson(content, line);
    const indent =
      YAML_START.exec(content)?.[1] ?? (/^["']?[a-z]/.test(content) && TOP_KEY.test(content) ? '' : undefined);
    if (indent === undefined) return this.#passOver(content);
    this.#indent = indent;
    this.#yaml = new YamlSplitter(this.name, this.receiver);
    this.#yaml.write(content.slice(indent.length), line, true);
  }

  #endsYaml(text: string, yaml: YamlSplitter): boolean {
    return (
      MARKER.test(text) || /^[{[`]/.test(text) || TABLE.test(text) || DESCRIPTION.test(text) || yaml.isEndedBy(text)
    );
  }

  #passOver(text: string): void {
    this.#skipsLine = true;
    if (/^\s*(?:[#%]|$)/.test(text)) return;
    if (TABLE.test(text)) this.#remarks.other = 'table';
    this.#remarks.other ??= DESCRIPTION.test(text) ? 'description' : 'text';
  }

  /** One line may hold many values. */
  #takeJson(whole: string, line: number): void {
    for (let text = whole; ;) {
      if (!this.#json) {
        if (!/^[\s,]*[{[]/.test(text)) return;
        text = text.replace(/^[\s,]+/, '');
        this.#json = new JsonSplitter(this.name, line, this.receiver);
      }
      const end = this.#json.write(text, line);
      if (end === undefined) return;
      this.#json = undefined;
      text = text.slice(end);
      // Compact JSON has no final line break, so an appended output starts on the same line.
      if (text.startsWith('apiVersion:')) return this.#startLine(text, line);
    }
  }
}

export async function readDocuments(name: string, bytes: Bytes, receiver: Receiver, logSink?: LogSink): Promise<Remarks> {
  const reader = new DocumentReader(name, receiver, logSink);
  for await (const text of decoded(name, bytes)) reader.write(text);
  return reader.end();
}
