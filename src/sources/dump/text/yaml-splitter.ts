import { isRecord } from '../../../support/collections.js';
import { BadFile, cutShort } from '../errors.js';
import { parseYaml } from './parse-yaml.js';
import { Piece } from './piece.js';
import { looksLikeObjects } from './splitter.js';
import type { Receiver } from './splitter.js';

// The fields of an object begin with a small letter. "Note: ..." is prose.
const TOP_KEY = /^["']?([a-z][\w.-]*|<<)["']?:(?:\s|$)/;
// No plain value holds a second colon.
const SENTENCE = /^[a-z][\w.-]*: +[^\s"'[{#&!][^#]*: /;
const INNER_KEY = /^ +(?:- +)?["']?[a-z][\w./-]*["']?:(?:\s|$)/;
const ENTRY = /^- +["']?\w+["']?:(?:\s|$)|^- +[{&]|^-\s*$/;
const DASH = /^ *-(?:\s|$)/;
const BLANK = /^\s*(?:#|$)/;
const ITEMS = /^items:\s*(?:#.*\s*)?$/;
const OF_A_LIST = /^ +["']?(?:continue|remainingItemCount|resourceVersion|selfLink)\b/;
const OF_AN_OBJECT = ['apiVersion', 'kind', 'metadata', 'items', 'spec', 'status'];

export const startsYaml = (line: string): boolean => TOP_KEY.test(line) || ENTRY.test(line);

/** Reads one YAML document by lines. The entries of a top-level list, or of its `items`, are parsed one at a time. */
export class YamlSplitter {
  readonly #keys = new Set<string>();
  readonly #shell: Piece;
  #item: Piece | undefined;
  /** The spaces and dash that start an entry. */
  #dash = '';
  #expectsItems = true;
  #hasStrayLines = false;
  /** What the current field holds. Only a list can go on with a dash at the margin. */
  #field: 'nothing' | 'list' | 'other' = 'nothing';
  /** kubectl's lists end in `metadata`. */
  #isInLastField = false;
  /** A line that is no YAML. The next one tells whether it follows the document or was broken off a line of it. */
  #foreign: { text: string; line: number } | undefined;

  constructor(
    private readonly name: string,
    private readonly receiver: Receiver,
    text: string,
    private readonly firstLine: number,
  ) {
    this.#shell = new Piece(name);
    this.#write(text, firstLine);
  }

  get isInterrupted(): boolean {
    return this.#foreign !== undefined;
  }

  /** False if the line is no part of this document, which has then ended. */
  takeLine(text: string, line: number): boolean {
    if (BLANK.test(text)) {
      if (!this.#isInLastField && !this.#foreign) this.continueLine(text, line);
      return true;
    }
    if (this.#isInLastField && !OF_A_LIST.test(text)) return false;
    const key = SENTENCE.test(text) ? undefined : TOP_KEY.exec(text)?.[1];
    if (key ? this.#startsOtherDocument(key) : this.#startsOtherList(text)) return false;
    if (this.#foreign) {
      if (!this.#goesOnWith(text, key)) return false;
      this.continueLine(this.#foreign.text, this.#foreign.line);
      this.#foreign = undefined;
    }
    if (key || /^[ \t\]}]/.test(text) || DASH.test(text)) this.#write(text, line);
    else this.#foreign = { text, line };
    return true;
  }

  /** For the further parts of a very long line. */
  continueLine(text: string, line: number): void {
    (this.#item ?? this.#shell).add(text, line);
  }

  #goesOnWith(text: string, key: string | undefined): boolean {
    if (key) return this.#keys.has('apiVersion') && OF_AN_OBJECT.includes(key);
    return (INNER_KEY.test(text) && !/^ +apiVersion:/.test(text)) || (this.#item !== undefined && ENTRY.test(text));
  }

  get #isProse(): boolean {
    return this.#dash === '' && !OF_AN_OBJECT.some((key) => this.#keys.has(key));
  }

  /** Outputs appended with `>>` have no `---` between them: the next one shows by a key that came before. */
  #startsOtherDocument(key: string): boolean {
    if (this.#keys.has(key) || (this.#keys.size === 0 && this.#dash !== '')) return true;
    return key === 'apiVersion' && this.#isProse && !/\n[ -]|&/.test(this.#shell.text);
  }

  #startsOtherList(text: string): boolean {
    if (!text.startsWith('- ')) return false;
    return this.#field === 'other' || (text.startsWith('- apiVersion:') && this.#isProse);
  }

  #write(text: string, line: number): void {
    if (TOP_KEY.test(text)) this.#field = /^[^:]+:\s*(?:[#&]|$)/.test(text) ? 'nothing' : 'other';
    else if (this.#field === 'nothing') this.#field = text.startsWith('-') ? 'list' : 'other';
    this.#startLine(text);
    this.continueLine(text, line);
  }

  #startLine(text: string): void {
    if (this.#item) {
      if (text.startsWith(this.#dash) && DASH.test(text)) {
        if (this.#finishItem()) this.#item = new Piece(this.name);
        return;
      }
      if (text.startsWith(' ') || !TOP_KEY.test(text)) return;
      this.#finishItem();
    }
    if (this.#expectsItems && DASH.test(text)) {
      this.#dash = text.slice(0, text.indexOf('-') + 1);
      this.#item = new Piece(this.name);
    }
    const key = TOP_KEY.exec(text)?.[1];
    if (key) {
      this.#isInLastField = key === 'metadata' && ['apiVersion', 'items', 'kind'].every((one) => this.#keys.has(one));
      this.#keys.add(key);
    }
    this.#expectsItems = key === 'items' && ITEMS.test(text) && !this.#shell.text.includes('&');
  }

  #parse(piece: Piece) {
    try {
      return parseYaml(this.name, piece.text, (line) => piece.lineOf(line));
    } catch (error) {
      // A sentence with a colon in it, or a bullet of such.
      const isProse = (this.#isProse || this.#keys.size === 0) && !looksLikeObjects(piece.text);
      if (!(error instanceof BadFile && isProse)) throw error;
      this.#hasStrayLines ||= piece.text.includes('\n  ');
      return { value: undefined, hasAnchors: false };
    }
  }

  /** False if later entries may refer to this one, so that the rest must be parsed with it. */
  #finishItem(): boolean {
    const item = this.#item;
    this.#item = undefined;
    if (!item) return false;
    const { value, hasAnchors } = this.#parse(item);
    if (hasAnchors) this.#shell.add(item.text, item.lineOf(0));
    else if (Array.isArray(value)) for (const entry of value) this.receiver.item(entry);
    return !hasAnchors;
  }

  /** `strayLine` is set if this was only the rest of a document. */
  end(): { value?: unknown; strayLine?: number } {
    this.#finishItem();
    const { value } = this.#parse(this.#shell);
    if (lacksItsEnd(value)) throw this.#foreign ? brokenOff(this.name, this.#foreign.line) : cutShort(this.name);
    this.receiver.document(value);
    return this.#hasStrayLines || lacksItsStart(value) ? { strayLine: this.firstLine } : { value };
  }
}

const brokenOff = (name: string, line: number) =>
  new BadFile(
    name,
    `is cut short at line ${line}, where other text follows`,
    'Save the output to a file, and pass that.',
  );

/** YAML has no closing bracket, but kubectl sorts keys: a list's kind comes after its items, and a name after both. */
function lacksItsEnd(document: unknown): boolean {
  if (!isRecord(document) || !('apiVersion' in document)) return false;
  const { kind, metadata } = document;
  if (typeof kind !== 'string') return true;
  if ('items' in document) return 'List'.startsWith(kind) && kind !== 'List';
  const last = Object.keys(document).at(-1);
  if (last !== 'metadata') return last === 'kind';
  return !isRecord(metadata) || !(metadata.name ?? metadata.generateName);
}

const lacksItsStart = (document: unknown): boolean =>
  isRecord(document) &&
  !('apiVersion' in document || 'items' in document) &&
  OF_AN_OBJECT.some((key) => key in document);
