import { lastFailedPodOf, uninstallHooksOf } from '../../facts/releases/hooks.js';
import { rejectionIn } from '../../facts/releases/rejections.js';
import { wiringOriginOf } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { nameOf, pathOf } from '../../resources/object.js';
import { get, list, listWarnings, showLog } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import { helmLog } from './reads.js';
import { rejectionSteps } from './rejections.js';

function uninstallAdvice(release: HelmRelease, message: string, { snapshot }: Run): Step[] {
  const path = pathOf(release);
  const hooks = uninstallHooksOf(release, message);
  if (hooks.length === 0) {
    return [
      step(
        `Look for a delete hook of release ${path} that fails, or an object of it that a finalizer holds.`,
        list('jobs,events', release.metadata.namespace)``,
      ),
    ];
  }
  return hooks.map((hook) =>
    step(
      `Read why the delete hook ${nameOf(hook)} fails, and give it what it lacks. The uninstall of release ${path} is retried.`,
      showLog(lastFailedPodOf(snapshot, hook) ?? hook),
    ),
  );
}

interface Advice {
  readonly when: RegExp;
  steps(release: HelmRelease, message: string, run: Run): Step[];
}

// Errors of the controller itself. The first that matches the reason and message wins.
const ADVICE: readonly Advice[] = [
  {
    when: /could not get KubeConfig secret/,
    steps: (release) => [
      step(
        `Get the tenant cluster's control plane running: it writes the kubeconfig that release ${pathOf(release)} lacks.`,
        listWarnings(release.metadata.namespace),
      ),
    ],
  },
  {
    when: /^ValuesError/,
    steps: (release) => [
      step(
        `Create the Secret or ConfigMap that the error of release ${pathOf(release)} names, or correct valuesFrom in ${wiringOriginOf(release)}.`,
        get(release)`-o jsonpath={.spec.valuesFrom}`,
      ),
    ],
  },
  {
    when: /^(InvalidCELExpression|AccessDenied)/,
    steps: (release) => [
      step(
        `Correct the expression or reference that the error of release ${pathOf(release)} names, in ${wiringOriginOf(release)}.`,
      ),
    ],
  },
  { when: /^UninstallFailed/, steps: uninstallAdvice },
  {
    when: /has no deployed releases/,
    steps: (release) => [
      step(
        `See whether flux-plunger has repaired release ${pathOf(release)}: it tries once for each revision, and leaves an annotation. Do not delete Helm storage by hand.`,
        get(release)`-o jsonpath={.metadata.annotations}`,
      ),
    ],
  },
  {
    when: /^(RESTClientError|ResourceManagerError|FactoryError|StateError|ReconcileError)|cluster unreachable|dial tcp|i\/o timeout|Get \\?"https?:/,
    steps: (release, _, { snapshot }) => [
      step(
        `Restore helm-controller's access to the cluster and the Helm storage of release ${pathOf(release)}, which then retries by itself.`,
        helmLog(snapshot, release),
      ),
    ],
  },
  {
    when: /^PendingRelease/,
    steps: (release, _, { snapshot }) => [
      step(
        `See that helm-controller goes on with release ${pathOf(release)}, whose interrupted revision it has unlocked.`,
        helmLog(snapshot, release),
      ),
    ],
  },
];

/** What to do about an error that is not a failed wait. `error` may start with its reason. */
export function adviceFor(release: HelmRelease, error: string, run: Run): Step[] {
  const message = error.replace(/^\w+: /, '');
  const rejection = rejectionIn(message);
  if (rejection) return rejectionSteps(release, rejection, message, run);
  const advice = ADVICE.find(({ when }) => when.test(error));
  return (
    advice?.steps(release, message, run) ?? [
      step(
        `Read what helm-controller logs about release ${pathOf(release)}, and mend what its error names.`,
        helmLog(run.snapshot, release),
      ),
    ]
  );
}
