import { mayHaveSkippedCrds, rejectedObject } from '../../facts/releases/rejections.js';
import type { Rejection, RejectionClass } from '../../facts/releases/rejections.js';
import { wiringOriginOf } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import { isRemote } from '../../resources/inventory.js';
import { Namespace, ResourceQuota } from '../../resources/kinds/core.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DaemonSet, Deployment, Job, StatefulSet } from '../../resources/kinds/workloads.js';
import { kindIdOf, pathOf } from '../../resources/object.js';
import { specOwnerOf } from '../../resources/release-state.js';
import { present } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { args, joined } from '../../support/shell.js';
import { byHand, deleteObject, mergePatch } from '../changes.js';
import { kubectlIn } from '../kubectl-words.js';
import { describe, list, listApiResources } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { correctInput } from './inputs.js';

interface Refused extends Rejection {
  readonly release: HelmRelease;
  readonly message: string;
  /** `StatefulSet web`, or a noun where the error names no object. */
  readonly what: string;
}

type Advice = (refused: Refused, run: Run) => Maybe<Step>[];

const correct: Advice = ({ release, message, field, kind, what }, run) =>
  correctInput(
    release,
    message,
    kind ? `Correct what sets ${field ? `${field} of ` : ''}${what}` : 'Correct what the error names',
    run,
  );

function updateCrds(release: HelmRelease): Step {
  const path = pathOf(release);
  const options = { onlyIf: `the CRD is in the crds/ folder of the chart of release ${path}` };
  const cost = 'That changes their schema for the whole cluster.';
  const owner = specOwnerOf(release);
  if (owner === 'user') {
    const patch = mergePatch(release, { spec: { upgrade: { crds: 'CreateReplace' } } });
    return disruptive(`Let its upgrades replace CRDs. ${cost}`, patch, options);
  }
  const lasting = owner === 'package' ? ` For good, set upgradeCRDs: CreateReplace in ${wiringOriginOf(release)}.` : '';
  return disruptive(`Apply that folder's CRDs with kubectl apply --server-side. ${cost}${lasting}`, undefined, options);
}

const provideCrd: Advice = ({ release, message, is }) => {
  const [, kind, group] = /kind \\?"(\w+)\\?" in version \\?"([a-z0-9.-]+)\//.exec(message) ?? [];
  const lacking = is === 'unknown-field' ? 'a field' : kind ? `the kind ${kind}` : 'a kind';
  return [
    step(
      `Install or upgrade the package whose CRD gives the API server ${lacking} that release ${pathOf(release)} renders. This lists what the server has now.`,
      group ? listApiResources(group) : list('crd')``,
    ),
    mayHaveSkippedCrds(release, message) && updateCrds(release),
  ];
};

/** Only what holds no data, and comes back whole with the next attempt, is ever removed. */
function replaceObject(refused: Refused, { snapshot }: Run): Step | undefined {
  const { release, what } = refused;
  const ref = rejectedObject(release, refused, snapshot);
  if (!ref) return undefined;
  const again = `so that release ${pathOf(release)} creates it anew`;
  const options = { onlyIf: `the change to ${what} is wanted`, standsAlone: true };
  switch (kindIdOf(ref)) {
    case Job.id:
      return step(`Delete ${what}, ${again}. The Job runs again.`, deleteObject(ref), options);
    case StatefulSet.id: {
      const orphan = joined(kubectlIn(ref.namespace), args`delete statefulset ${ref.name} --cascade=orphan`);
      return disruptive(
        `Delete ${what} without its pods and claims, ${again}. Claims that exist keep their size and class, and the pods may roll.`,
        byHand(orphan, ref),
        options,
      );
    }
    case Deployment.id:
    case DaemonSet.id:
      return step(`Delete ${what}, ${again}. Its pods are down until then.`, deleteObject(ref), options);
    default:
      return undefined;
  }
}

const BUILT_IN = /^((apps|batch|policy|autoscaling)\/)?v\d+$/;

const ADVICE: Readonly<Record<RejectionClass, Advice>> = {
  schema: correct,
  'chart-guard': correct,
  template: correct,
  invalid: correct,
  denied: ({ release, message, by, what }, run) =>
    correctInput(release, message, `Change what ${by ?? 'admission'} objects to in ${what},`, run),
  'unknown-kind': provideCrd,
  // No CRD can give a built-in kind a field.
  'unknown-field': (refused, run) => (BUILT_IN.test(refused.apiVersion ?? '') ? correct : provideCrd)(refused, run),
  shrink: ({ release, message, what }, run) =>
    correctInput(release, message, `Raise the size of ${what}, which cannot shrink, back to what it was`, run),
  immutable(refused, run) {
    const { release, message, field, what } = refused;
    const change = `Put ${field && field !== 'spec' ? field : 'the changed field'} of ${what}, which cannot change, back to what it was`;
    return [...correctInput(release, message, change, run), replaceObject(refused, run)];
  },
  'webhook-down': ({ release, by }) => [
    step(
      `Repair the backend of webhook ${by ?? 'that the error names'}. Release ${pathOf(release)} retries by itself.`,
      list('mutatingwebhookconfigurations,validatingwebhookconfigurations')``,
    ),
  ],
  'conversion-down': ({ release, message }) => {
    const [, name, namespace] = /https:\/\/([a-z0-9-]+)\.([a-z0-9-]+)\.svc/.exec(message) ?? [];
    return [
      step(
        `Repair the pods behind ${name ? `Service ${namespace}/${name}` : 'the conversion webhook that the error names'}, without which that kind cannot be read or written. Release ${pathOf(release)} retries by itself.`,
        namespace && !isRemote(release) && list('pods', namespace)`-o wide`,
      ),
    ];
  },
  quota: ({ release, by, namespace }) => [
    step(
      `Free what the error names in quota ${by ?? 'of the namespace'}, raise that quota, or have release ${pathOf(release)} ask for less.`,
      by && !isRemote(release) && describe(ResourceQuota.ref(namespace, by)),
    ),
  ],
  rbac: ({ release, by }) => [
    step(
      `Give ${by ?? 'the account that Helm acts as'} the permission that the error names, by restoring its role or binding. No value of release ${pathOf(release)} is at fault.`,
      !isRemote(release) && list('clusterrolebindings,rolebindings')`-A -o wide`,
    ),
  ],
  terminating: ({ release, message }) => {
    const [, name] = /in namespace ([a-z0-9-]+) because/.exec(message) ?? [];
    return [
      step(
        `Let the deletion of namespace ${name ?? 'that the error names'} finish: until then release ${pathOf(release)} can create nothing in it.`,
        name && !isRemote(release) && describe(Namespace.ref(undefined, name)),
      ),
    ];
  },
  // helm-controller takes over what it finds, unless the release forbids that.
  'foreign-object': ({ release, what }) => [
    disruptive(
      `Find out who made ${what}. Remove or rename it, or let release ${pathOf(release)} take it over by dropping disableTakeOwnership.`,
    ),
  ],
};

/** The remedy for one class of error from Helm's rendering or the API server. */
export function rejectionSteps(release: HelmRelease, rejection: Rejection, message: string, run: Run): Step[] {
  const what = rejection.kind ? `${rejection.kind} ${rejection.name}` : 'the refused object';
  const namespace = rejection.namespace ?? release.spec?.targetNamespace ?? release.metadata.namespace;
  return present(ADVICE[rejection.is]({ ...rejection, release, message, what, namespace }, run));
}
