import { METALLB } from '../../facts/network/controllers.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { broken, HEALTHY, UNKNOWN } from '../../resources/health.js';
import { ConfigurationState } from '../../resources/kinds/metallb.js';
import { Namespace } from '../../resources/kinds/core.js';
import { need } from '../../snapshot/needs.js';
import { latest } from '../../support/time.js';
import { statusCheck } from '../status.js';

export const metallbUnhealthy = statusCheck({
  id: 'metallb-unhealthy',
  area: 'cluster',
  title: 'MetalLB rejects its configuration',
  explanation: {
    detects: "A ConfigurationState in which MetalLB's controller or a speaker calls the configuration Invalid.",
    why: 'It goes on with the last valid one, so new pools and peers have no effect. After a restart it has none, and announces nothing.',
    lookAlikes: 'The moment between two objects that are applied together.',
    remedy: 'Correct the pool, peer or advertisement that the message names.',
    never: "Do not restart MetalLB's pods first: they hold the last configuration that worked.",
  },
  kinds: [ConfigurationState],
  severity: 'warning',
  controller: METALLB,
  health({ status }) {
    if (status?.result !== 'Invalid') return status?.result === 'Valid' ? HEALTHY : UNKNOWN;
    const failed = (status.conditions ?? []).filter((condition) => condition.status === 'False');
    return broken(
      status.errorSummary ?? 'Invalid',
      latest(failed.map(({ lastTransitionTime }) => lastTransitionTime)),
      {
        means: "rejects MetalLB's configuration",
      },
    );
  },
  // The controller and every speaker reject the same configuration.
  parent: ({ metadata }) => Namespace.ref(undefined, metadata.namespace ?? METALLB.namespace),
  consults: [need(Namespace)],
  cure: ({ metadata }) => [
    step(
      "Find the pool, peer or advertisement that MetalLB's message names, and correct it.",
      list(
        'ipaddresspools.metallb.io,bgppeers.metallb.io,bgpadvertisements.metallb.io,l2advertisements.metallb.io',
        metadata.namespace,
      )``,
    ),
  ],
});
