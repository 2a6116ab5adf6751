import { METALLB } from '../../facts/network/controllers.js';
import { mergePatch } from '../../remedies/changes.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { BGPAdvertisement, IPAddressPool, L2Advertisement } from '../../resources/kinds/metallb.js';
import type { Advertisement } from '../../resources/kinds/metallb.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, nameOf } from '../../resources/object.js';
import { selects } from '../../resources/selectors.js';
import { need } from '../../snapshot/needs.js';
import { count, listOf } from '../../support/words.js';
import { defineCheck } from '../check.js';

const KINDS = [L2Advertisement, BGPAdvertisement];

/** One that picks no pool announces them all. */
function announces({ spec }: Advertisement, { metadata }: IPAddressPool): boolean {
  const { ipAddressPools: names = [], ipAddressPoolSelectors: selectors = [] } = spec ?? {};
  return (
    names.length + selectors.length === 0 ||
    names.includes(metadata.name) ||
    selectors.some((selector) => selects(selector, metadata.labels))
  );
}

function announceStep(pool: IPAddressPool, [only, another]: readonly Advertisement[]): Step {
  const onlyIf = `no router or other announcer brings the addresses of ${nameOf(pool)} to the nodes`;
  if (!only || another)
    return step(`Create an L2Advertisement or BGPAdvertisement for ${nameOf(pool)}, in its namespace.`, undefined, {
      onlyIf,
    });
  const ipAddressPools = [...(only.spec?.ipAddressPools ?? []), pool.metadata.name];
  return disruptive(`Add ${nameOf(pool)} to ${nameOf(only)}.`, mergePatch(only, { spec: { ipAddressPools } }), {
    onlyIf,
  });
}

export const addressesUnannounced = defineCheck({
  id: 'addresses-unannounced',
  area: 'cluster',
  title: 'No one announces the addresses of a pool',
  explanation: {
    detects:
      'A MetalLB address pool in use that no L2Advertisement or BGPAdvertisement covers. It is a warning where other pools are covered, and a notice where MetalLB announces nothing.',
    why: 'Its Services have an address and read healthy, but no packet from outside finds them.',
    lookAlikes: 'A range that a router sends to the nodes, or that Cilium announces.',
    remedy: 'Add the pool to an advertisement.',
    never: 'Do not recreate the Services: they only get other addresses of the same pool.',
  },
  advisory: true,
  examines: [need(IPAddressPool)],
  consults: [
    ...KINDS.map((kind) => ({ kind, namespace: METALLB.namespace, explains: [IPAddressPool] })),
    need(Pod, { namespace: METALLB.namespace }),
  ],
  subjects: ({ snapshot }) => snapshot.inNamespace(IPAddressPool, METALLB.namespace),
  examine(pool, { snapshot }) {
    const { namespace } = METALLB;
    const inUse = (pool.status?.assignedIPv4 ?? 0) + (pool.status?.assignedIPv6 ?? 0);
    if (inUse === 0 || isDeleting(pool) || !KINDS.every((kind) => snapshot.knowsAll(kind, { namespace })))
      return undefined;
    const advertisements = KINDS.flatMap((kind) => snapshot.inNamespace(kind, namespace));
    const hasSpeakers = snapshot.withLabel(Pod, namespace, 'app.kubernetes.io/component', 'speaker').length > 0;
    if (!hasSpeakers || advertisements.some((one) => announces(one, pool))) return undefined;
    return {
      severity: advertisements.length > 0 ? 'warning' : 'info',
      summary: `MetalLB does not announce ${nameOf(pool)}, which has given out ${count(inUse, 'address', 'addresses')}.`,
      evidence: [
        advertisements.length > 0
          ? `It is not among the pools of ${listOf(advertisements.map(nameOf), 3)}.`
          : 'No L2Advertisement or BGPAdvertisement exists.',
      ],
      remedy: [announceStep(pool, advertisements), step(`Wait until ${nameOf(pool)} is announced.`, untilResolved(1))],
    };
  },
});
