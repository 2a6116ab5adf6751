import { isAmong } from '../snapshot/evidence-requests.js';
import type { MetricsRequest } from '../snapshot/evidence-requests.js';
import type { Sample, Scrape } from '../snapshot/evidence.js';
import { isRecord } from '../support/collections.js';

const NAME = /^[a-zA-Z_:][\w:]*/;
const LABEL = /\s*,?\s*([a-zA-Z_]\w*)\s*=\s*"((?:[^"\\]|\\.)*)"/y;
const VALUE = /^\s+([-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|\.\d+(?:e[-+]?\d+)?|inf)|nan)(?:\s+-?[\d.]+)?(?:\s+#.*)?$/i;
const LONGEST_LINE = 16 * 1024;

const numberOf = (text: string) => Number(text.replace(/inf$/i, 'Infinity'));
const unescaped = (value: string) => value.replace(/\\(.)/g, (_, letter: string) => (letter === 'n' ? '\n' : letter));

function parseSample(line: string, name: string): Sample | undefined {
  const labels: [string, string][] = [];
  let rest = line.slice(name.length);
  if (rest.startsWith('{')) {
    let end = (LABEL.lastIndex = 1);
    for (let found; (found = LABEL.exec(rest)); end = LABEL.lastIndex)
      labels.push([found[1] ?? '', unescaped(found[2] ?? '')]);
    rest = rest.slice(end).replace(/^[\s,]*\}/, '');
  }
  const value = VALUE.exec(rest)?.[1];
  return value === undefined ? undefined : { name, labels: Object.fromEntries(labels), value: numberOf(value) };
}

function exposedSamples(text: string, families: readonly string[]): Sample[] | undefined {
  const samples: Sample[] = [];
  for (const whole of text.split('\n')) {
    const line = whole.trim();
    if (!line || line.startsWith('#')) continue;
    const name = NAME.exec(line)?.[0];
    if (!name || !/^(\{|\s+([-+.\d]|nan|inf))/i.test(line.slice(name.length))) return undefined;
    if (!isAmong(families, name)) continue;
    const sample = line.length <= LONGEST_LINE && parseSample(line, name);
    if (!sample) return undefined;
    samples.push(sample);
  }
  return samples;
}

function queriedSamples(text: string, families: readonly string[]): Sample[] | undefined {
  let reply: unknown;
  try {
    reply = JSON.parse(text);
  } catch {
    return undefined;
  }
  const result = isRecord(reply) && reply.status === 'success' && isRecord(reply.data) && reply.data.result;
  if (!Array.isArray(result)) return undefined;
  return result.filter(isRecord).flatMap(({ metric, value }) => {
    if (!isRecord(metric) || !Array.isArray(value)) return [];
    const pairs = Object.entries(metric).map(([label, content]) => [label, String(content)] as const);
    const { __name__: name = '', ...labels } = Object.fromEntries(pairs);
    return !name || isAmong(families, name) ? { name, labels, value: numberOf(String(value[1])) } : [];
  });
}

export const failedScrape = (request: MetricsRequest, reason: string): Scrape => ({
  request,
  state: 'unreadable',
  reason,
  samples: [],
});

/** Reads Prometheus text, or the JSON of an instant query. Anything else must not pass for "no samples". */
export function parseScrape(request: MetricsRequest, text: string): Scrape {
  const samples = (text.trimStart().startsWith('{') ? queriedSamples : exposedSamples)(text, request.families);
  return samples ? { request, state: 'complete', samples } : failedScrape(request, 'the reply holds no metrics');
}
