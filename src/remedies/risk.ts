import { kindIdOf } from '../resources/object.js';
import { isRecord } from '../support/collections.js';
import type { Operation, Patch, Taint } from './operation.js';

/** disruptive: restarts or interrupts something, or takes storage for good. destructive: can lose data. */
export type Risk = 'safe' | 'disruptive' | 'destructive';

const RISKS: readonly Risk[] = ['safe', 'disruptive', 'destructive'];

export const highest = (...risks: Risk[]): Risk => RISKS.findLast((risk) => risks.includes(risk)) ?? 'safe';

export const OUT_OF_SERVICE = 'node.kubernetes.io/out-of-service';
/** CloudNativePG deletes the claims of an instance that carries it. */
export const UNRECOVERABLE = 'alpha.cnpg.io/unrecoverable';

// A controller makes these again, and they hold no data of their own.
const REMADE = new Set([
  'Pod',
  'Job.batch',
  'CertificateRequest.cert-manager.io',
  'Order.acme.cert-manager.io',
  'VirtualMachineInstanceMigration.kubevirt.io',
]);

function leavesOf(value: unknown, path: string): string[] {
  if (!isRecord(value)) return [`${path}=${JSON.stringify(value)}`];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, `${path}/${key}`));
}

const PATCH_FLOORS: readonly (readonly [RegExp, Risk])[] = [
  [/^\/(metadata|spec)\/finalizers\b|^\/spec\/persistentVolumeReclaimPolicy="Delete"/, 'destructive'],
  [/^\/spec\/(template|replicas|runStrategy|running|taints|suspend=true|unschedulable=true)\b/, 'disruptive'],
  [/\/failurePolicy=|^\/spec\/resources\/requests\/storage=/, 'disruptive'],
];

function patchFloor({ change }: Patch): Risk {
  const writes =
    'merge' in change
      ? leavesOf(change.merge, '')
      : change.json.flatMap(({ op, path, value }) => (op === 'test' ? [] : leavesOf(value, path)));
  return highest(...PATCH_FLOORS.flatMap(([path, risk]) => (writes.some((one) => path.test(one)) ? risk : [])));
}

function taintFloor({ taint, removes }: Taint): Risk {
  if (removes) return 'safe';
  // Volumes are detached by force, so a node that still runs goes on writing to them.
  return taint.key === OUT_OF_SERVICE ? 'destructive' : 'disruptive';
}

/** The least risk of an operation. A step can only raise it. */
export function floorOf(operation: Operation): Risk {
  switch (operation.type) {
    case 'read':
    case 'wait':
    case 'label':
    case 'manual':
      return 'safe';
    case 'patch':
      return patchFloor(operation);
    case 'annotate':
      return operation.entries[UNRECOVERABLE] ? 'destructive' : 'safe';
    case 'restart':
      return 'disruptive';
    case 'scale':
      // Someone stopped it, perhaps on purpose.
      return operation.from > 0 && operation.to > operation.from ? 'safe' : 'disruptive';
    case 'taint':
      return taintFloor(operation);
    case 'delete':
      return operation.targets.every((target) => REMADE.has(kindIdOf(target))) ? 'disruptive' : 'destructive';
  }
}
