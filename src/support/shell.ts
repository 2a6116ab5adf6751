import { present } from './collections.js';
import { printable } from './words.js';

/** One word of a POSIX shell command. All quoting in the project goes through here. */
export const quote = (word: string): string =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** Which cluster a pasted command must reach. */
export interface Target {
  readonly context?: string;
  readonly kubeconfig?: string;
  readonly as?: string;
}

// Stands where the flags of the Target go, which only the run knows.
const TARGET = Symbol('target');
const PIPE = Symbol('|');
const AND = Symbol('&&');
type Word = string | typeof TARGET | typeof PIPE | typeof AND;

export interface Command {
  readonly words: readonly Word[];
  /** False when a value is missing, or would be read as an option or a line break. Such a command is never printed. */
  readonly sound: boolean;
}

/** A string or number fills (part of) one word, an array gives a word each, an object is written as JSON. */
type Value = string | number | undefined | readonly string[] | Readonly<Record<string, unknown>>;

function parse(literals: readonly string[], values: readonly Value[]): Command {
  const words: string[] = [];
  let open = false;
  let sound = true;
  const append = (text: string) => {
    words.push(open ? `${words.pop()}${text}` : text);
    open = true;
  };
  literals.forEach((literal, index) => {
    for (const piece of literal.split(/(\s+)/)) {
      if (/\s/.test(piece)) open = false;
      else if (piece) append(piece);
    }
    if (index >= values.length) return;
    const value = values[index] ?? '';
    const many = Array.isArray(value);
    const texts: readonly string[] = many ? value : [typeof value === 'object' ? JSON.stringify(value) : String(value)];
    for (const text of texts) {
      if (many) open = false;
      if (!text || text !== printable(text) || (!open && text.startsWith('-'))) sound = false;
      append(text);
    }
  });
  return { words, sound };
}

const program =
  (...lead: Word[]) =>
  (literals: TemplateStringsArray, ...values: Value[]): Command => {
    const { words, sound } = parse(literals, values);
    return { words: [...lead, ...words], sound };
  };

/** kubectl`-n ${namespace} describe pod ${name}`: write no quotes; each word is quoted as it needs. */
export const kubectl = program('kubectl', TARGET);
export const virtctl = program('virtctl', TARGET);
export const cmctl = program('cmctl', TARGET);
export const talosctl = program('talosctl');
/** Words for `joined`. */
export const args = program();
export const cozy = ({ words, sound }: Command): Command => ({ words: ['cozy', ...words, TARGET], sound });
export const awk = (script: string): Command => ({ words: ['awk', script], sound: true });

/** Runs the command once for each input line, with that line's words added. */
export const forEachLine = ({ words, sound }: Command): Command => ({ words: ['xargs', '-r', '-L1', ...words], sound });

const chain =
  (...between: Word[]) =>
  (...parts: Command[]): Command => ({
    words: parts.flatMap(({ words }, index): readonly Word[] => (index > 0 ? [...between, ...words] : words)),
    sound: parts.every(({ sound }) => sound),
  });

export const joined = chain();
export const pipeline = chain(PIPE);
/** Each runs only if the one before it worked. */
export const inTurn = chain(AND);

/** A value that only the operator knows. */
export const placeholder = (what: string): string => `<${what}>`;
export const hasPlaceholder = (text: string): boolean => /<[\w -]+>/.test(text);

export function commandLine({ words, sound }: Command, target: Target = {}): string | undefined {
  const flags = (['kubeconfig', 'context', 'as'] as const).flatMap((flag) =>
    target[flag] ? [`--${flag} ${quote(target[flag])}`] : [],
  );
  const written = words.map((word) =>
    word === TARGET ? flags.join(' ') : typeof word === 'symbol' ? word.description : quote(word),
  );
  const line = present(written).join(' ');
  return sound && line === printable(line) ? line : undefined;
}
