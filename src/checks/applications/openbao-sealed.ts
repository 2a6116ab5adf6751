import { openbaoServers, sealOf } from '../../facts/applications/openbao.js';
import { CONTROLLER_NEEDS, workloadOf } from '../../facts/pods/workloads.js';
import { initialize, showSeal, unseal } from '../../remedies/applications/openbao.js';
import { step } from '../../remedies/step.js';
import { untilCondition } from '../../remedies/waits.js';
import { isReady } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isTenantNamespace } from '../../resources/labels.js';
import { pathOf } from '../../resources/object.js';
import { unreadySince } from '../../resources/pods.js';
import { WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { releaseOf, releaseRefOf } from '../../snapshot/relations.js';
import { uniqueBy } from '../../support/collections.js';
import { earliest } from '../../support/time.js';
import { count } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const WORDS = {
  sealed: 'is sealed',
  uninitialized: 'is sealed and not initialized',
  presumed: 'runs but fails its probe, as a sealed server does',
};

export const openbaoSealed = defineCheck({
  id: 'openbao-sealed',
  area: 'applications',
  title: 'OpenBao is sealed',
  explanation: {
    detects:
      'An OpenBao server that runs but is sealed or not initialized, by its labels or the output of its probe. It is critical when no server of an initialized instance is unsealed.',
    why: 'OpenBao seals itself at every start, so a drain or an upgrade stops it until the holders of its keys unseal it.',
    lookAlikes: 'A server that crashes, or whose probe fails for another reason, is left to pods-failing.',
    remedy: 'Run bao operator unseal in each sealed pod, once for each key. A new instance is initialized first.',
    never: 'Do not restart or delete its pods: each comes back sealed, the unsealed ones too.',
  },
  examines: [need(Pod)],
  consults: [WARNING_EVENTS, need(HelmRelease), ...CONTROLLER_NEEDS],
  thresholds: { sealed: { default: '5m', meaning: 'How long a server may be sealed before that is an alarm.' } },
  subjects: ({ snapshot }) => uniqueBy(openbaoServers(snapshot), (pod) => workloadOf(snapshot, pod)),
  examine(server, { snapshot, limits, age }) {
    const { owner, object, pods } = workloadOf(snapshot, server);
    const seals = pods.flatMap((pod) => {
      const seal = sealOf(snapshot, pod);
      // Without word from the server, a young pod is only starting.
      return seal && (seal !== 'presumed' || age(unreadySince(pod)) >= limits.sealed) ? { pod, seal } : [];
    });
    const [first] = seals;
    if (!first) return undefined;
    const sealed = seals.map(({ pod }) => pod);
    const serving = pods.filter(isReady).length;
    // A server that joins a running cluster is uninitialized too, until it is unsealed with that cluster's keys.
    const isNew = seals.length === pods.length && seals.every(({ seal }) => seal === 'uninitialized');
    const since = earliest(sealed.map(unreadySince));
    const release = object && releaseOf(snapshot, object);
    const state = serving > 0 ? `has ${count(sealed.length, 'sealed server')} of ${pods.length}` : WORDS[first.seal];
    return {
      resource: owner,
      severity: serving === 0 && !isNew ? 'critical' : 'warning',
      summary: `OpenBao ${pathOf(owner)} ${state}${serving === 0 ? ', so it serves no secrets' : ''}.`,
      ...(since && { since, grace: limits.sealed }),
      evidence: seals.map(({ pod, seal }) => `Pod ${pod.metadata.name} ${WORDS[seal]}.`),
      remedy: [
        first.seal === 'presumed' && showSeal(first.pod),
        isNew && initialize(first.pod),
        ...sealed.map(unseal),
        step(`Wait until the servers of OpenBao ${pathOf(owner)} are Ready.`, untilCondition(sealed, 'Ready', 2)),
      ],
      // Only its owner has the keys.
      isTenantsMove: isTenantNamespace(owner.namespace),
      covers: sealed,
      symptoms: [
        sealed.length + serving === pods.length && findingsOn(owner, 'pods-failing'),
        ...[release, release && releaseRefOf(release)].map((one) => findingsOn(one, 'app-false-ready')),
      ],
    };
  },
});
