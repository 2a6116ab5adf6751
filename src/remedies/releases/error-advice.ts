import { mayHaveSkippedCrds, UNKNOWN_TO_THE_SERVER } from '../../facts/releases/error-advice.js';
import { originOf } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { specOwnerOf } from '../../resources/release-state.js';
import { kubectl } from '../../support/shell.js';
import { mergePatch } from '../changes.js';
import { describe, get } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';

function crdAdvice(release: HelmRelease, message: string): Step[] {
  const [, group] = /in version \\?"([a-z0-9.-]+)\//.exec(message) ?? [];
  const look = step(
    'See which kinds the server knows. If another package provides this one, install or upgrade that first.',
    group ? kubectl`api-resources --api-group=${group}` : kubectl`get crd`,
  );
  if (!mayHaveSkippedCrds(release, message)) return [look];
  const when = 'If the CRD is in the crds/ folder of this chart, the upgrade skipped it';
  const owner = specOwnerOf(release);
  if (owner === 'user') {
    return [
      look,
      disruptive(
        `${when}: let upgrades replace CRDs. That changes their schema for the whole cluster.`,
        mergePatch(release, { spec: { upgrade: { crds: 'CreateReplace' } } }),
      ),
    ];
  }
  const lasting =
    owner === 'package'
      ? " For good, set upgradeCRDs: CreateReplace in the component's install section of its PackageSource; the operator reverts a patch of the release."
      : '';
  return [
    look,
    disruptive(
      `${when} (upgrade.crds is not CreateReplace): apply that folder with kubectl apply --server-side.${lasting}`,
    ),
  ];
}

interface Advice {
  readonly when: RegExp;
  steps(release: HelmRelease, message: string, run: Run): Step[];
}

// The first that matches the reason and message wins.
const ADVICE: readonly Advice[] = [
  { when: UNKNOWN_TO_THE_SERVER, steps: crdAdvice },
  {
    when: /could not get KubeConfig secret/,
    steps: ({ metadata }) => [
      step(
        "Check the tenant cluster's control plane, which writes that kubeconfig.",
        kubectl`-n ${metadata.namespace} get events --field-selector type=Warning`,
      ),
    ],
  },
  {
    when: /^ValuesError/,
    steps: (release) => [
      step(
        `Create the Secret or ConfigMap that the message names, or correct valuesFrom in ${originOf(release)}.`,
        get(release)`-o jsonpath={.spec.valuesFrom}`,
      ),
    ],
  },
  {
    when: /^(InvalidCELExpression|AccessDenied)/,
    steps: (release) => [step(`Correct the expression or reference that the message names, in ${originOf(release)}.`)],
  },
  {
    when: /^UninstallFailed/,
    steps: ({ metadata }) => [
      step(
        'Look for a delete hook that fails, or an object held by a finalizer.',
        kubectl`-n ${metadata.namespace} get jobs,events`,
      ),
    ],
  },
  {
    when: /has no deployed releases/,
    steps: (release) => [
      step(
        'flux-plunger repairs this by itself, once for each revision. See whether it has: it leaves an annotation. Do not delete Helm storage by hand.',
        describe(release),
      ),
    ],
  },
  {
    when: /failed calling webhook/,
    steps: () => [
      step(
        'Repair the backend of the webhook that the message names. The release retries by itself.',
        kubectl`get mutatingwebhookconfigurations,validatingwebhookconfigurations`,
      ),
    ],
  },
  {
    when: /^(RESTClientError|ResourceManagerError|FactoryError|StateError|ReconcileError)|cluster unreachable|dial tcp|i\/o timeout/,
    steps: (release) => [
      step(
        'helm-controller cannot reach the target cluster or its Helm storage. Restore that; the release retries by itself.',
        describe(release),
      ),
    ],
  },
  {
    when: /^PendingRelease/,
    steps: (release) => [
      step(
        'The controller has unlocked an interrupted revision and goes on by itself. Check that its shard runs.',
        describe(release),
      ),
    ],
  },
];

/** What to do about an error that is not a failed wait. `error` may start with its reason. */
export function adviceFor(release: HelmRelease, error: string, run: Run): Step[] {
  const advice = ADVICE.find(({ when }) => when.test(error));
  return (
    advice?.steps(release, error.replace(/^\w+: /, ''), run) ?? [
      step(
        `Correct what the error names in ${originOf(release)}, not in the objects that it renders.`,
        describe(release),
      ),
    ]
  );
}
