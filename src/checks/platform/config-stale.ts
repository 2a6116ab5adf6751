import { API_CONFIG } from '../../facts/platform/api-restart.js';
import { API, componentOf, SYSTEM_DEPLOYMENTS, SYSTEM_PODS } from '../../facts/platform/components.js';
import { awaitApi } from '../../remedies/platform/api-restart.js';
import { releaseAnnotationsOf } from '../../resources/config-hash.js';
import { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Node } from '../../resources/kinds/node.js';
import { APP_KIND } from '../../resources/labels.js';
import { labelOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { groupBy, present, unique } from '../../support/collections.js';
import { notLoaded, stuckRollout } from '../../verdicts/platform/api-signals.js';
import { invalidValue, wrongStamp } from '../../verdicts/platform/config-signals.js';
import type { Scene, Signal } from '../../verdicts/platform/config-signals.js';
import { POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { findingsOn, isLoud } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

/** In the order in which they are to be fixed. */
function signalsOf(scene: Scene): Signal[] {
  const invalid = invalidValue(scene);
  const mayRoll = !isLoud(invalid);
  const stuck = stuckRollout(scene, mayRoll);
  // A hash over some of the definitions says nothing.
  if (!scene.snapshot.knowsAll(ApplicationDefinition)) return present([invalid, stuck]);
  return present([invalid, wrongStamp(scene, mayRoll), stuck, notLoaded(scene, mayRoll)]);
}

export const configStale = defineCheck({
  ...API_CONFIG,
  area: 'platform',
  title: 'cozystack-api serves outdated definitions',
  explanation: {
    detects:
      'A cozystack-api that does not serve the ApplicationDefinitions as they are now: the stamped config hash differs from the recomputed one, a definition or one of its release.cozystack.io annotations changed after the api started, its rollout or a restart of it is stuck, or an annotation has a value that stops it from starting.',
    why: 'cozystack-api reads the definitions once, as its container starts. cozystack-controller restarts it by stamping a hash of them on its pod template. Up to 1.6.2 that hash leaves annotations out, so setting helm-install-disable-wait or a timeout restarts nothing and has no effect.',
    lookAlikes:
      'A container that restarted after the change has read it, however old its pod is. A recreated Deployment has no hash yet. A newer controller may hash more fields, so there a mismatch alone is only a notice.',
    remedy:
      'Correct invalid annotations first. Then get cozystack-controller to stamp, unblock the rollout, or restart cozystack-api. Releases that already exist keep their old settings until they are patched or written again.',
    never:
      'Do not restart cozystack-api while an annotation is invalid: it has no readiness probe, so crashing pods replace the working ones. Do not restart it again while a restart is stuck. Do not edit the hash by hand.',
  },
  examines: [SYSTEM_DEPLOYMENTS],
  requires: [need(ApplicationDefinition), SYSTEM_PODS],
  consults: [need(HelmRelease), need(Node), ...POD_CAUSE_NEEDS],
  subjects: ({ snapshot }) => present([componentOf(snapshot, API)]),
  examine(api, context) {
    const { snapshot } = context;
    const definitions = snapshot.all(ApplicationDefinition);
    if (definitions.some((one) => !one.metadata.managedFields?.length && releaseAnnotationsOf(one).length > 0)) {
      context.note(
        'The definitions have no managedFields, so whether cozystack-api has loaded their annotations went unchecked. Dump with --show-managed-fields.',
      );
    }
    const signals = signalsOf({ ...context, api, definitions });
    const loud = signals.filter(isLoud);
    const told = loud.length > 0 ? loud : signals;
    const [first] = told;
    if (!first) return undefined;
    const kinds = unique(told.flatMap(({ concerns = [] }) => concerns.map(({ spec }) => spec?.application?.kind)));
    const byKind = groupBy(snapshot.all(HelmRelease), (release) => labelOf(release, APP_KIND));
    const releases = present(kinds).flatMap((kind) => byKind.get(kind) ?? []);
    return {
      severity: first.severity,
      summary: first.summary,
      since: first.since,
      settling: told.every(({ settling }) => settling),
      logs: told.flatMap(({ logs = [] }) => logs),
      evidence: unique([...told, ...signals]).flatMap(({ evidence }) => evidence),
      remedy: [...told.flatMap(({ remedy }) => remedy), isLoud(first) && awaitApi()],
      causes: told.flatMap(({ causes = [] }) => causes),
      symptoms: [
        ...told.flatMap(({ symptoms = [] }) => symptoms),
        ...releases.map((release) => findingsOn(release, 'release-settings-drift')),
      ],
    };
  },
});
