import { printable } from './words.js';

/** One word of a POSIX shell command. All quoting in the project goes through here. */
export const quote = (word: string): string =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** Which cluster a pasted command must reach. */
export interface Target {
  readonly context?: string;
  readonly kubeconfig?: string;
  /** A value for KUBECONFIG, where no one file holds the context, its cluster and its user. */
  readonly kubeconfigList?: string;
  readonly cluster?: string;
  readonly user?: string;
  readonly as?: string;
  readonly asGroup?: readonly string[];
}

// These stand where the environment and the flags of the Target go, which only the run knows.
const ENVIRONMENT = Symbol('environment');
const TARGET = Symbol('target');
const PIPE = Symbol('|');
const AND = Symbol('&&');
type Word = string | typeof ENVIRONMENT | typeof TARGET | typeof PIPE | typeof AND;

export interface Command {
  readonly words: readonly Word[];
  /** False when a value is missing, or would be read as an option or a line break. Such a command is never printed. */
  readonly sound: boolean;
}

/** A string or number fills (part of) one word, an array gives a word each, an object is written as JSON. */
type Value = string | number | undefined | readonly string[] | Readonly<Record<string, unknown>>;

// A template's literals are the same array at every call, and a large cluster makes many thousands of calls.
const piecesOfTemplate = new WeakMap<readonly string[], string[][]>();

/** Each literal as words and single spaces. */
function piecesOf(literals: readonly string[]): string[][] {
  let pieces = piecesOfTemplate.get(literals);
  if (!pieces)
    piecesOfTemplate.set(literals, (pieces = literals.map((one) => one.replace(/\s+/g, ' ').match(/ |\S+/g) ?? [])));
  return pieces;
}

function parse(literals: readonly string[], values: readonly Value[]): Command {
  const words: string[] = [];
  let open = false;
  let sound = true;
  const append = (text: string) => {
    words.push(open ? `${words.pop()}${text}` : text);
    open = true;
  };
  piecesOf(literals).forEach((pieces, index) => {
    for (const piece of pieces) {
      if (piece === ' ') open = false;
      else append(piece);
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
export const kubectl = program(ENVIRONMENT, 'kubectl', TARGET);
export const virtctl = program(ENVIRONMENT, 'virtctl', TARGET);
export const cmctl = program(ENVIRONMENT, 'cmctl', TARGET);
export const talosctl = program('talosctl');
/** Words for `joined`. */
export const args = program();
export const cozy = ({ words, sound }: Command): Command => ({ words: [ENVIRONMENT, 'cozy', ...words, TARGET], sound });
export const awk = (script: string): Command => ({ words: ['awk', script], sound: true });

/** Runs the command once for each input line, with that line's words added. */
export const forEachLine = ({ words, sound }: Command): Command => ({ words: ['xargs', '-r', '-L1', ...words], sound });

const chain =
  (...between: Word[]) =>
  (...parts: Command[]): Command => {
    const words: Word[] = [];
    for (const [index, part] of parts.entries()) {
      if (index > 0) words.push(...between);
      for (const word of part.words) words.push(word);
    }
    return { words, sound: parts.every(({ sound }) => sound) };
  };

export const joined = chain();
export const pipeline = chain(PIPE);
/** Each runs only if the one before it worked. */
export const inTurn = chain(AND);

/** A value that only the operator knows. */
export const placeholder = (what: string): string => `<${what}>`;
/** `<none>` is what kubectl prints for an empty column, and pipelines look for it. */
export const hasPlaceholder = (text: string): boolean => /<(?!none>)[\w -]+>/.test(text);

function flagsOf({ kubeconfig, context, cluster, user, as, asGroup = [] }: Target, words: readonly Word[]): string[] {
  // A command that asks as somebody else must not lend them our groups.
  const actsAsAnother = words.some((word) => typeof word === 'string' && word.startsWith('--as='));
  const identity = actsAsAnother ? [] : [['as', as], ...asGroup.map((group) => ['as-group', group])];
  return [...Object.entries({ kubeconfig, context, cluster, user }), ...identity].flatMap(([flag, value]) =>
    value ? [`--${flag}`, value] : [],
  );
}

export function commandLine({ words, sound }: Command, target: Target = {}): string | undefined {
  // Unlike a bare assignment, `env` also works after xargs.
  const environment = target.kubeconfigList ? ['env', `KUBECONFIG=${target.kubeconfigList}`] : [];
  const written: (string | undefined)[] = [];
  for (const word of words) {
    if (word === TARGET) written.push(...flagsOf(target, words).map(quote));
    else if (word === ENVIRONMENT) written.push(...environment.map(quote));
    else written.push(typeof word === 'symbol' ? word.description : quote(word));
  }
  const line = written.join(' ');
  return sound && line === printable(line) ? line : undefined;
}
