import { isConsole, logKey } from '../../snapshot/evidence-requests.js';
import type { LogOrder, LogTarget } from '../../snapshot/evidence-requests.js';
import type { Log } from '../../snapshot/evidence.js';
import { getOrAdd, present } from '../../support/collections.js';
import { DoctorError } from '../../support/errors.js';
import { failedLog, Tail, tailOf, TAILS } from '../log-tail.js';
import type { TailLimit } from '../log-tail.js';
import type { Budget } from './limits.js';
import { LIMITS } from './limits.js';
import { withoutFinalZero } from './text/decode.js';
import { DocumentReader } from './text/documents.js';
import type { LogSink } from './text/inline-logs.js';
import type { Member, Tree } from './trees.js';

const POD_OF_CLUSTER_INFO = 'logs.txt';
// cozyreport saves the logs of some controllers by Deployment, and not their pods.
const BY_DEPLOYMENT: Readonly<Record<string, string>> = {
  'cozy-system/cozystack-operator': 'cozystack/operator',
  'cozy-fluxcd/helm-controller': 'flux/helm-controller',
  'cozy-fluxcd/source-controller': 'flux/source-controller',
  'cozy-cert-manager/cert-manager': 'cert-manager/cert-manager',
  'cozy-kamaji/kamaji': 'kamaji/kamaji-controller',
};

/** How the path of a log ends, in each collector's layout. */
function endingsOf({ namespace, pod, container, previous }: LogTarget): string[] {
  const folder = `${namespace}/${pod}`;
  const dashed = previous ? '-previous' : '';
  if (!container) return present([BY_DEPLOYMENT[folder]]).map((name) => `${name}${dashed}.log`);
  return present([
    `${folder}/${container}${previous ? '.previous' : ''}.log`,
    // troubleshoot.sh, cozyreport, crust-gather and kubectl cluster-info dump.
    `${folder}/${container}${dashed}.log`,
    `${folder}/logs-${container}${dashed}.txt`,
    `${namespace}/v1/pod/${pod}/${container}/${previous ? 'previous' : 'current'}.log`,
    !previous && `${folder}/${POD_OF_CLUSTER_INFO}`,
  ]);
}

const endsOf = (path: string) => {
  const parts = path.split('/');
  return [2, 3, 6].map((length) => parts.slice(-length).join('/'));
};

interface Wanted {
  readonly target: LogTarget;
  readonly limit: TailLimit;
}

/** The logs in a dump. Files are opened only when asked for; logs that stand between objects are kept as they pass. */
export class DumpLogs {
  readonly #trees: Tree[] = [];
  readonly #held = new Map<string, string>();
  #heldSize = 0;

  constructor(private readonly budget: Budget) {}

  addTree(tree: Tree): void {
    if (tree.paths.some((path) => /\.(log|txt)$/.test(path))) this.#trees.push(tree);
  }

  readonly inline: LogSink = (target) => {
    if (isConsole(target.container) || this.#heldSize > LIMITS.heldLogs) return undefined;
    const tail = new Tail(TAILS.controller);
    return {
      write: (text) => tail.write(Buffer.from(text)),
      end: () => {
        const text = tail.end();
        this.#heldSize += text.length;
        this.#held.set(logKey(target), text);
      },
    };
  };

  /** For each order, the logs that the dump holds. */
  async read(orders: readonly LogOrder[]): Promise<Log[][]> {
    const wanted = orders.flatMap(({ of, targets }) =>
      targets.filter(({ container }) => !isConsole(container)).map((target) => ({ target, limit: TAILS[of] })),
    );
    const byEnding = new Map<string, Wanted[]>();
    for (const one of wanted)
      for (const ending of endingsOf(one.target)) getOrAdd(byEnding, ending, () => []).push(one);
    const wantedAt = (path: string) => present(endsOf(path).map((end) => byEnding.get(end)))[0] ?? [];
    const found = new Map<string, Log>();
    for (const tree of this.#trees) {
      for await (const member of tree.members((path) => wantedAt(path).length > 0))
        for (const log of await this.#readFile(member, wantedAt(member.path))) found.set(logKey(log), log);
    }
    return orders.map(({ of, targets }) =>
      targets.flatMap((target) => found.get(logKey(target)) ?? this.#heldLog(target, TAILS[of]) ?? []),
    );
  }

  #heldLog(target: LogTarget, limit: TailLimit): Log | undefined {
    const text = this.#held.get(logKey(target));
    return text === undefined ? undefined : { ...target, state: 'complete', text: tailOf(Buffer.from(text), limit) };
  }

  async #readFile({ path, name, bytes }: Member, wanted: readonly Wanted[]): Promise<Log[]> {
    const tail = new Tail(TAILS.controller);
    // This file holds all containers of a pod, each between marks.
    const marked =
      path.endsWith(`/${POD_OF_CLUSTER_INFO}`) &&
      new DocumentReader(name, { item: () => undefined, document: () => undefined }, this.inline);
    const decoder = new TextDecoder();
    try {
      for await (const chunk of bytes) {
        this.budget.spend(name, chunk.length);
        if (marked) marked.write(decoder.decode(chunk, { stream: true }));
        else tail.write(withoutFinalZero(chunk));
      }
      if (marked) marked.end();
    } catch (error) {
      if (!(error instanceof DoctorError)) throw error;
      return wanted.map(({ target }) => failedLog(target, 'its file is damaged or too large'));
    }
    const content = Buffer.from(tail.end());
    return marked
      ? []
      : wanted.map(({ target, limit }) => ({ ...target, state: 'complete', text: tailOf(content, limit) }));
  }
}
