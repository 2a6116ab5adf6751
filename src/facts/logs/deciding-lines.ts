import { groupBy, unique } from '../../support/collections.js';
import { MINUTE } from '../../support/time.js';
import { printable, shortenMiddle } from '../../support/words.js';
import type { Entry } from './entries.js';

/** The few lines of a log that are worth a reader's time. */
export interface Excerpt {
  readonly lines: readonly string[];
  /** False when the log shows no trouble, and the lines are only its last words. */
  readonly showsTrouble: boolean;
}

const LONGEST_QUOTE = 500;
/** An error further than this from a log's end was outlived. */
const RECENT = { entries: 80, time: 30 * MINUTE };

const TROUBLE =
  /\b(errors?|fail(ed|s|ure|ing)?|fatal|cannot|can't|could ?n[o']t|unable|denied|refused|forbidden|unauthori[sz]ed|invalid|illegal|unknown|unrecogni[sz]ed|unsupported|unexpected|unreachable|unbound|missing|not (found|defined|permitted|allowed|set|supported)|no (such|space|route)|does ?n[o']t exist|timed out|deadline exceeded|i\/o timeout|expired|corrupt\w*|out of memory|too many|read-only file|already in use|segmentation fault|killed|x509|must be|is required|bad)\b/i;
// A count of none, or a setting that merely has such a word in its name.
const NO_TROUBLE =
  /\b(0|no|without) (errors?|fail\w+)|[\w-]*(errors?|fail\w*)[\w-]*[=:] ?(0|false|true|null|<nil>|"")(?![\w.])|[\w-]+[_-](error|fail)\w*|(error|fail)[_-][\w-]+/gi;

// Said by healthy programs too, or by any program on its way out.
const NOISE = new RegExp(
  [
    'deprecat',
    'Neither --kubeconfig nor --master',
    'the object has been modified; please apply',
    'TLS handshake error from \\S+ (EOF|read tcp)',
    'client-side throttling',
    'Memory overcommit must be enabled|Transparent Huge Pages|TCP backlog setting',
    'io_uring_queue_init',
    'terminating connection due to administrator command',
    'context canceled"?$',
    'error received after stop sequence',
    'Defaulted container',
    '^\\++ ',
    '\\bAborting$',
  ].join('|'),
  'i',
);

const Weight = { Noise: 0, Chatter: 1, Suspect: 2, Error: 3, Fatal: 4 } as const;
type Weight = (typeof Weight)[keyof typeof Weight];

function weightOf({ level, text }: Entry): Weight {
  if (level === 'fatal' && !text.includes('administrator command')) return Weight.Fatal;
  if (NOISE.test(text)) return Weight.Noise;
  if (level === 'error') return Weight.Error;
  return level !== 'info' && soundsTroubled(text) ? Weight.Suspect : Weight.Chatter;
}

const soundsTroubled = (text: string) => TROUBLE.test(text.slice(0, 2000).replace(NO_TROUBLE, ''));

/** Repeats differ in their counters, ports, addresses and ids. */
export const shapeOf = (text: string): string => text.replace(/[\w.@-]+/g, (word) => (/[\d@]/.test(word) ? '#' : word));

interface Said {
  readonly text: string;
  readonly weight: Weight;
  readonly times: number;
  /** Of its last repeat, counted from the log's end. */
  readonly distance: number;
}

/** Each thing that was said, once, in the order of first appearance. */
function folded(entries: readonly Entry[]): Said[] {
  const repeats = groupBy(entries.entries(), ([, entry]) => shapeOf(entry.text));
  return [...repeats.values()]
    .flatMap((same) =>
      same.slice(-1).map(([index, entry]) => ({
        text: entry.text,
        weight: weightOf(entry),
        times: same.length,
        distance: entries.length - 1 - index,
      })),
    )
    .filter(({ weight }) => weight !== Weight.Noise);
}

const quoted = ({ text, times }: Said) =>
  shortenMiddle(printable(text.replace(/\s+/g, ' ').trim()), LONGEST_QUOTE) + (times > 1 ? ` (${times} times)` : '');

const latestFirst = (said: readonly Said[]) => said.toSorted((a, b) => a.distance - b.distance);

function excerpt(all: readonly Said[], chosen: readonly Said[]): Excerpt {
  const showsTrouble = chosen.length > 0;
  const shown = showsTrouble ? latestFirst(chosen).reverse() : latestFirst(all).slice(0, 1);
  return { lines: shown.map(quoted), showsTrouble };
}

/**
 * Why a container fails. `gaveUp` says that the program ended this run itself, with an error: what it printed last is
 * then its reason, whatever the words.
 */
export function decidingLines(entries: readonly Entry[], { gaveUp = false, most = 4 } = {}): Excerpt {
  const all = folded(entries);
  const timeAt = (distance: number) => entries.at(-1 - distance)?.time ?? 0;
  const recent = all.filter(({ distance }) => distance < RECENT.entries && timeAt(0) - timeAt(distance) < RECENT.time);
  const errors = recent.filter(({ weight }) => weight >= Weight.Error);
  const suspects = latestFirst(recent.filter(({ weight }) => weight === Weight.Suspect));
  const [last] = latestFirst(all);
  const lastEntry = last && entries.at(-1 - last.distance);
  const hasJustFailed = errors.some(({ distance }) => distance < 5);
  const isReason =
    gaveUp && lastEntry && (soundsTroubled(lastEntry.text) || (lastEntry.level === undefined && !hasJustFailed));
  const [newest] = latestFirst(errors);
  const bestFirst = [
    ...(last && isReason ? [last] : []),
    ...latestFirst(errors.filter(({ weight }) => weight === Weight.Fatal)).slice(0, 2),
    // Of errors in a row, the first is often the cause of the others.
    ...(newest ? [newest, ...errors.slice(0, 1), ...latestFirst(errors)] : []),
    // Beside errors, only what came just before them or since.
    ...suspects.filter(({ distance }) => !newest || distance <= newest.distance + 2).slice(0, 2),
  ];
  return excerpt(all, unique(bestFirst).slice(0, most));
}

/** What a controller has against an object, from the entries that name it: the latest complaints. */
export function complaints(entries: readonly Entry[], most = 2): Excerpt {
  const all = folded(entries);
  // Controllers report many a failure at the level info.
  const troubled = all.filter(({ weight, text }) => weight >= Weight.Suspect || soundsTroubled(text));
  const errorsFirst = latestFirst(troubled).sort(
    (a, b) => Number(b.weight >= Weight.Error) - Number(a.weight >= Weight.Error),
  );
  return excerpt(all, errorsFirst.slice(0, most));
}
