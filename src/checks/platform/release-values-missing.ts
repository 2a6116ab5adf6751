import { OPERATOR, outageOf, SYSTEM_DEPLOYMENTS } from '../../facts/platform/components.js';
import { failureIn } from '../../facts/releases/failure.js';
import type { Run } from '../../facts/run.js';
import { label, requestReconcile } from '../../remedies/changes.js';
import { wakeSteps } from '../../remedies/platform/components.js';
import { describe, list } from '../../remedies/reads.js';
import { resumeStep } from '../../remedies/releases/patches.js';
import { conditionsOf } from '../../remedies/releases/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import { inventoryOf } from '../../resources/inventory.js';
import { Namespace } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { isTenantNamespace, SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { annotationOf, isDeleting, keyOf, labelOf, pathOf, refOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import { isSuspended, lacksPlatformValues, specOwnerOf } from '../../resources/release-state.js';
import { PLATFORM_RELEASE } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { outageLink } from '../../verdicts/platform/components.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Link } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const SECRET = 'cozystack-values';
const SYSTEM_LABEL = 'cozystack.io/system';

/** Who should have put the Secret into a namespace, and how to make them. */
interface Supply {
  /** Releases with the same key share the remedy. */
  readonly key: string;
  readonly facts: readonly Maybe<string>[];
  readonly remedy: readonly Maybe<Step>[];
  readonly cause?: Maybe<Link>;
}

const isOriginalGone = derived((snapshot) =>
  snapshot.inNamespace(HelmRelease, SYSTEM_NAMESPACE).some(lacksPlatformValues),
);

function writerOf(snapshot: Snapshot, name: string): ObjectRef | undefined {
  const namespace = snapshot.get(Namespace, undefined, name);
  const isCopy = labelOf(namespace, SYSTEM_LABEL) === 'true';
  if (name === SYSTEM_NAMESPACE || (isCopy && isOriginalGone(snapshot)))
    return HelmRelease.ref(SYSTEM_NAMESPACE, PLATFORM_RELEASE);
  if (name === 'tenant-root') return HelmRelease.ref(SYSTEM_NAMESPACE, 'cozystack-basics');
  const [release, home] = ['name', 'namespace'].map((part) => annotationOf(namespace, `meta.helm.sh/release-${part}`));
  return isTenantNamespace(name) && !isCopy && release && home ? HelmRelease.ref(home, release) : undefined;
}

/** A tenant's release waits for the modules that it renders, beside their Secret. */
function awaits(writer: HelmRelease, victim: HelmRelease, run: Run): boolean {
  const isChild = inventoryOf(writer).some((ref) => keyOf(ref) === keyOf(victim));
  const { entries = [], ended } = failureIn(writer, run)?.wait ?? {};
  const isNamed = entries.some(
    (entry) => entry.kind === victim.kind && `${entry.namespace}/${entry.name}` === pathOf(victim),
  );
  return isNamed || (isChild && ended === 'unnamed');
}

function fromRelease(ref: ObjectRef, victim: HelmRelease, run: Run): Supply {
  const { snapshot } = run;
  const writer = snapshot.get(HelmRelease, ref.namespace, ref.name);
  const key = keyOf(ref);
  if (snapshot.isMissing(HelmRelease, ref.namespace, ref.name)) {
    return {
      key,
      facts: [`Release ${pathOf(ref)}, which renders the Secret, does not exist.`],
      remedy: [step(`Restore release ${pathOf(ref)}.`, list('helmreleases', ref.namespace)``)],
      cause: findingsOn(ref),
    };
  }
  const isHeld = writer && isSuspended(writer);
  const waitsForVictim = writer && awaits(writer, victim, run);
  const isFailing = writer && !isReady(writer) && !waitsForVictim;
  const state = isHeld ? 'is suspended' : isReady(writer) ? 'is Ready and will not notice the loss' : 'is not Ready';
  return {
    key,
    facts: [`Release ${pathOf(ref)} renders the Secret.${writer ? ` It ${state}.` : ''}`],
    remedy: [
      isFailing &&
        step(
          `Find out why release ${pathOf(ref)} fails, and repair that. Its next successful upgrade writes the Secret.`,
          conditionsOf(ref),
        ),
      isHeld && resumeStep(ref, 'whatever it was suspended for is over'),
      !isFailing &&
        disruptive(
          `Force a Helm upgrade of release ${pathOf(ref)}, which writes the Secret again.`,
          requestReconcile(ref, run, 'forceAt'),
          { onlyIf: !writer && `release ${pathOf(ref)} is Ready` },
        ),
    ],
    cause: isFailing && findingsOn(ref),
  };
}

function supplyFor(release: HelmRelease, run: Run): Supply {
  const { snapshot } = run;
  const name = release.metadata.namespace ?? '';
  const writer = writerOf(snapshot, name);
  if (writer) return fromRelease(writer, release, run);
  const namespace = snapshot.get(Namespace, undefined, name);
  if (labelOf(namespace, SYSTEM_LABEL) === 'true') {
    return {
      key: keyOf(OPERATOR),
      facts: [`cozystack-operator copies the Secret from ${SYSTEM_NAMESPACE}.`, outageOf(snapshot, OPERATOR)],
      remedy: [
        step(
          `See that the original Secret ${SECRET} exists in ${SYSTEM_NAMESPACE}: this prints its name.`,
          list('secret', SYSTEM_NAMESPACE)`${SECRET} -o name --ignore-not-found`,
        ),
        ...wakeSteps(snapshot, OPERATOR, 'It then copies the Secret again.'),
      ],
      cause: outageLink(snapshot, OPERATOR),
    };
  }
  const ref = Namespace.ref(undefined, name);
  // The Secret holds the platform's configuration, so only a package's namespace is told to ask for it.
  if (namespace && !isTenantNamespace(name) && specOwnerOf(release) === 'package') {
    return {
      key: keyOf(ref),
      facts: [`The namespace lacks the label ${SYSTEM_LABEL}=true, without which the operator copies nothing into it.`],
      remedy: [
        step(`Label namespace ${ref.name} as a system namespace again.`, label(ref, { [SYSTEM_LABEL]: 'true' })),
      ],
    };
  }
  return {
    key: `${keyOf(ref)}/unknown`,
    facts: [namespace ? 'The namespace names nothing that would write the Secret.' : 'The namespace was not read.'],
    remedy: [
      step(
        `Find what writes the Secret into namespace ${name}. A tenant's release is in its annotation meta.helm.sh/release-name; force an upgrade of that. A system namespace needs the label ${SYSTEM_LABEL}=true.`,
        describe(ref),
      ),
    ],
  };
}

const verify = () =>
  step(`Wait until the releases have found the Secret ${SECRET}. They retry by themselves.`, untilResolved(15));

export const releaseValuesMissing = defineCheck({
  id: 'release-values-missing',
  area: 'platform',
  title: 'A release lacks the Secret cozystack-values',
  explanation: {
    detects:
      'A HelmRelease that cannot resolve the Secret cozystack-values of its namespace, and who should have written it. It goes by the condition alone and reads no Secret.',
    why: "Every release takes the platform's settings from that Secret. The platform release writes it in cozy-system, the operator copies it to system namespaces, and a tenant's release renders its own. Nothing detects drift, so a deleted Secret stays away while its writer reads Ready.",
    lookAlikes:
      'In a new namespace the Secret follows within moments, so at first this is an early finding. Other missing Secrets belong to release-failed.',
    remedy:
      'Repair the release that renders the Secret, or force an upgrade of it. For a system namespace, restore its label cozystack.io/system or the operator.',
    never: "Do not copy the Secret from another namespace: a tenant's holds that tenant's own settings.",
  },
  examines: [need(HelmRelease)],
  consults: [need(Namespace), need(HelmRelease, { namespace: SYSTEM_NAMESPACE }), SYSTEM_DEPLOYMENTS],
  thresholds: { grace: { default: '2m', meaning: 'How long a new namespace may be without the Secret.' } },
  subjects: ({ snapshot }) => snapshot.all(HelmRelease),
  examine(release, context) {
    const ready = conditionOf(release, 'Ready');
    if (!ready || !lacksPlatformValues(release) || isDeleting(release)) return undefined;
    const { key, facts, remedy, cause } = supplyFor(release, context);
    const since = ready.lastTransitionTime;
    return {
      severity: 'critical',
      ...(since && { since, grace: context.limits.grace }),
      summary: `Release ${pathOf(release)} has waited ${context.ago(since)} for the Secret ${SECRET}, and can neither install nor upgrade.`,
      evidence: [...facts, describeCondition(ready)],
      remedy: [...remedy, verify()],
      causes: [cause],
      group: {
        key: `release-values-missing/${key}`,
        describe(members) {
          const namespaces = unique(members.map(({ resource }) => refOf(resource).namespace ?? '')).sort();
          return {
            title: `${members.length} releases in ${listOf(namespaces, 2)} lack the Secret ${SECRET}`,
            explanation: `They can neither install nor upgrade. ${facts.filter(Boolean).join(' ')}`,
            remedy: [...remedy, verify()],
          };
        },
      },
      columns: { release: release.metadata.name, for: context.ago(since) },
    };
  },
});
