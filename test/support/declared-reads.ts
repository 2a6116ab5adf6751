import { needsOf } from '../../src/checks/needs.js';
import { foreignKind } from '../../src/resources/foreign-kinds.js';
import { OPERATOR_NEED } from '../../src/snapshot/installation.js';
import { Snapshot } from '../../src/snapshot/snapshot.js';

let reader: { id: string; kinds: Set<string>; withRendered: boolean } | undefined;
const undeclared = new Set<string>();

for (const method of ['all', 'get', 'inNamespace', 'withLabel', 'coverage']) {
  const original = Snapshot.prototype[method];
  Snapshot.prototype[method] = function (kind, ...rest) {
    const isRendered = reader?.withRendered && foreignKind(kind) === kind;
    if (reader && !reader.kinds.has(kind.id) && !isRendered) undeclared.add(`${reader.id} reads ${kind.id}`);
    return original.call(this, kind, ...rest);
  };
}

function watched(check) {
  const withRendered = needsOf(check).some((wanted) => wanted.withRendered);
  const own = {
    id: check.id,
    withRendered,
    kinds: new Set([OPERATOR_NEED, ...needsOf(check)].map(({ kind }) => kind.id)),
  };
  const watch =
    (work) =>
    (...given) => {
      // What another check reads for this one counts as this one's read.
      const outer = reader;
      reader ??= own;
      try {
        return work(...given);
      } finally {
        reader = outer;
      }
    };
  const hooks = Object.entries(check).filter(([, value]) => typeof value === 'function');
  return { ...check, ...Object.fromEntries(hooks.map(([name, work]) => [name, watch(work)])) };
}

/** Runs `diagnose` with the checks, and lists the kinds that one of them asked the snapshot for without declaring them. */
export function withUndeclaredReads<T>(checks, diagnose: (checks) => T): [T, string[]] {
  undeclared.clear();
  return [diagnose(checks.map(watched)), [...undeclared]];
}
