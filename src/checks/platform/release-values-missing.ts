import { OPERATOR, outageOf } from '../../facts/platform/components.js';
import { blockersOf } from '../../facts/releases/blockers.js';
import type { Run } from '../../facts/run.js';
import { mergePatch, requestReconcile } from '../../remedies/changes.js';
import { wake } from '../../remedies/platform/components.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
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
import { kubectl } from '../../support/shell.js';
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

function fromRelease(ref: ObjectRef, victim: HelmRelease, run: Run): Supply {
  const { snapshot } = run;
  const writer = snapshot.get(HelmRelease, ref.namespace, ref.name);
  const key = keyOf(ref);
  if (snapshot.isMissing(HelmRelease, ref.namespace, ref.name)) {
    return {
      key,
      facts: [`Release ${pathOf(ref)}, which renders the Secret, does not exist.`],
      remedy: [step(`Restore release ${pathOf(ref)}.`, kubectl`-n ${ref.namespace} get helmreleases`)],
      cause: findingsOn(ref),
    };
  }
  const isHeld = writer && isSuspended(writer);
  const waitsForVictim = writer && blockersOf(writer, run).some(({ object }) => object === victim);
  const isFailing = writer && !isReady(writer) && !waitsForVictim;
  const state = isHeld ? 'is suspended' : isReady(writer) ? 'is Ready and will not notice the loss' : 'is not Ready';
  return {
    key,
    facts: [`Release ${pathOf(ref)} renders the Secret.${writer ? ` It ${state}.` : ''}`],
    remedy: [
      isFailing &&
        step(
          `Learn why release ${pathOf(ref)} fails, and repair that. Its next successful upgrade writes the Secret.`,
          describe(ref),
        ),
      isHeld && disruptive(`Resume release ${pathOf(ref)}.`, mergePatch(ref, { spec: { suspend: false } })),
      !isFailing &&
        disruptive(
          `Force a Helm upgrade of release ${pathOf(ref)}, which writes the Secret again.`,
          requestReconcile(ref, run, 'forceAt'),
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
          'See that the original exists.',
          kubectl`-n ${SYSTEM_NAMESPACE} get secret ${SECRET} -o name --ignore-not-found`,
        ),
        step('Start the operator anew. It then copies the Secret again.', wake(snapshot, OPERATOR)),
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
      remedy: [step('Restore the label.', kubectl`label namespace ${name} --overwrite ${SYSTEM_LABEL}=true`)],
    };
  }
  return {
    key: `${keyOf(ref)}/unknown`,
    facts: [namespace ? 'The namespace names nothing that would write the Secret.' : 'The namespace was not read.'],
    remedy: [
      step(
        `Find the writer: a tenant's release is in the annotation meta.helm.sh/release-name; force an upgrade of it. A system namespace needs the label ${SYSTEM_LABEL}=true.`,
        describe(ref),
      ),
    ],
  };
}

const verify = (namespace: string | undefined) =>
  step(
    'Verify: this prints the name once the Secret is back. The releases retry by themselves.',
    kubectl`-n ${namespace} get secret ${SECRET} -o name --ignore-not-found`,
  );

export const releaseValuesMissing = defineCheck({
  id: 'release-values-missing',
  area: 'platform',
  title: 'A release lacks the Secret cozystack-values',
  explanation: {
    detects:
      'A HelmRelease that cannot resolve the Secret cozystack-values of its namespace, and who should have written it. It goes by the condition alone and reads no Secret.',
    why: "Every release takes the platform's settings from that Secret. The platform release writes it in cozy-system, the operator copies it to system namespaces, and a tenant's release renders its own. Nothing detects drift, so a deleted Secret stays away while its writer reads Ready.",
    lookAlikes:
      'In a new namespace the Secret follows within moments, so at first this is only a notice. Other missing Secrets belong to release-failed.',
    remedy:
      'Repair the release that renders the Secret, or force an upgrade of it. For a system namespace, restore its label cozystack.io/system or the operator.',
    never: "Do not copy the Secret from another namespace: a tenant's holds that tenant's own settings.",
  },
  examines: [need(HelmRelease)],
  consults: [need(Namespace), need(HelmRelease, { namespace: SYSTEM_NAMESPACE })],
  thresholds: { grace: { default: '2m', meaning: 'How long a new namespace may be without the Secret.' } },
  subjects: ({ snapshot }) => snapshot.all(HelmRelease),
  examine(release, context) {
    const ready = conditionOf(release, 'Ready');
    if (!ready || !lacksPlatformValues(release) || isDeleting(release)) return undefined;
    const { namespace = '', name } = release.metadata;
    const { key, facts, remedy, cause } = supplyFor(release, context);
    const since = ready.lastTransitionTime;
    const isFresh = context.age(since) < context.limits.grace;
    return {
      severity: isFresh ? 'info' : 'critical',
      summary: `Release ${pathOf(release)} has waited ${context.ago(since)} for the Secret ${SECRET}, and can neither install nor upgrade.`,
      evidence: [...facts, describeCondition(ready)],
      remedy: isFresh ? [] : [...remedy, verify(namespace)],
      causes: [cause],
      group: {
        key: `release-values-missing/${key}`,
        describe(members) {
          const namespaces = unique(members.map(({ resource }) => refOf(resource).namespace ?? '')).sort();
          return {
            title: `${members.length} releases in ${listOf(namespaces, 2)} lack the Secret ${SECRET}`,
            explanation: `They can neither install nor upgrade. ${facts.filter(Boolean).join(' ')}`,
            remedy: isFresh ? [] : [...remedy, verify(namespace)],
          };
        },
      },
      columns: { release: name, for: context.ago(since) },
    };
  },
});
