import { requestReconcile } from '../../remedies/changes.js';
import { disruptive, step } from '../../remedies/step.js';
import { untilCondition } from '../../remedies/waits.js';
import { brokenBy, byCondition, currentIf, resting } from '../../resources/health.js';
import { Kustomization } from '../../resources/kinds/kustomization.js';
import { FLUX_NAMESPACE } from '../../resources/labels.js';
import { nameOf } from '../../resources/object.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { statusCheck } from '../status.js';

const SOURCES = 'source.toolkit.fluxcd.io/v1';

export const kustomizationUnhealthy = statusCheck({
  id: 'kustomization-unhealthy',
  area: 'applications',
  title: 'A Flux Kustomization is not applied',
  explanation: {
    detects: 'A Kustomization that is stalled, whose last pass failed, or that keeps waiting for a dependency.',
    why: 'What is committed no longer reaches the cluster.',
    lookAlikes: 'A suspended one, and a pass under way. One whose source or dependency fails is a symptom of that.',
    remedy: 'Correct the manifest that the message names, then ask for a new pass.',
    never: 'Do not delete it to have it made again: with prune, all that it applied is deleted.',
  },
  kinds: [Kustomization],
  health(kustomization) {
    if (kustomization.spec?.suspend) return resting('suspended');
    const stalled = currentIf(kustomization, 'Stalled', 'True');
    return stalled ? brokenBy(stalled, { isFinal: true }) : byCondition(kustomization, 'Ready', /DependencyNotReady/);
  },
  observesOnSuccess: true,
  severity: 'warning',
  // Each retry dates the condition anew, so a longer grace might never end.
  grace: '1m',
  controller: {
    name: 'kustomize-controller',
    namespace: FLUX_NAMESPACE,
    labels: 'app.kubernetes.io/name=flux',
    container: 'kustomize-controller',
  },
  adds({ metadata, spec: { sourceRef, dependsOn = [] } = {} }, { message }) {
    const { kind, namespace = metadata.namespace, name } = sourceRef ?? {};
    const awaited = message.includes('DependencyNotReady') ? dependsOn : [];
    return {
      causes: [
        message.includes('ArtifactFailed') &&
          kind &&
          name &&
          findingsOn({ apiVersion: SOURCES, kind, namespace, name }),
        ...awaited.map(
          (one) => one.name && findingsOn(Kustomization.ref(one.namespace ?? metadata.namespace, one.name)),
        ),
      ],
    };
  },
  cure: (kustomization, _, run) => [
    disruptive(
      `Ask Flux to apply ${nameOf(kustomization)} now, with all that was committed since its last pass.`,
      requestReconcile(kustomization, run),
      { onlyIf: `what the message of ${nameOf(kustomization)} names is corrected` },
    ),
    step(`Wait until ${nameOf(kustomization)} is Ready.`, untilCondition(kustomization, 'Ready', 5)),
  ],
});
