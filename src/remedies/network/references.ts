import { isShippedDangling } from '../../facts/network/references.js';
import type { DanglingReference } from '../../facts/network/references.js';
import { PLATFORM_ORIGIN, valuesOriginOf } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { ROOT_TENANT } from '../../resources/kinds/tenant-clusters.js';
import { nameOf } from '../../resources/object.js';
import { tenantRefOf } from '../../resources/tenants.js';
import { isAtLeast } from '../../resources/version.js';
import type { Maybe } from '../../support/collections.js';
import { mergePatch } from '../changes.js';
import { describe, list } from '../reads.js';
import { setValues } from '../releases/values.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved } from '../waits.js';

export const ROOT_MONITORING = HelmRelease.ref(ROOT_TENANT, 'monitoring');

/** The platform's agents write to aliases of the root tenant's stores, which exist only if it runs monitoring. */
export const isMonitoringAlias = ({ from, to }: DanglingReference): boolean =>
  from.metadata.namespace === 'cozy-monitoring' && to.namespace === ROOT_TENANT && /^v[lm]insert-/.test(to.name);

function monitoringSteps({ snapshot, version }: Run): Maybe<Step>[] {
  if (snapshot.get(HelmRelease, ROOT_MONITORING.namespace, ROOT_MONITORING.name))
    return [
      step(
        `See that ${nameOf(ROOT_MONITORING)} is installed, and that its metricsStorages and logsStorages include shortterm, longterm and generic, which the aliases expect.`,
        describe(ROOT_MONITORING),
      ),
    ];
  return [
    disruptive(
      'Turn on monitoring in the root Tenant. That installs the stores for metrics and logs, with their volumes, and Grafana.',
      mergePatch(tenantRefOf(ROOT_TENANT), { spec: { monitoring: true } }),
      { onlyIf: "the platform's metrics and logs are to be kept in this cluster" },
    ),
    step('Wait until the Services behind the aliases in cozy-monitoring exist.', untilResolved(15)),
    version &&
      isAtLeast(version, '1.6.0') &&
      disruptive(
        `Set monitoring.rootEnabled to false in ${PLATFORM_ORIGIN.text}, which removes the aliases.`,
        setValues(PLATFORM_ORIGIN, { monitoring: { rootEnabled: false } }),
        { onlyIf: 'the root tenant is to stay without monitoring', standsAlone: true },
      ),
  ];
}

export function referenceSteps(reference: DanglingReference, run: Run): Maybe<Step>[] {
  if (isMonitoringAlias(reference)) return monitoringSteps(run);
  const { from, to, service, similar } = reference;
  if (isShippedDangling(from))
    return [
      disruptive(
        `Remove vm-exportproxy from publishing.exposedServices in ${PLATFORM_ORIGIN.text}. To offer exports, publish KubeVirt's Service virt-exportproxy yourself.`,
      ),
    ];
  const origin = valuesOriginOf(run.snapshot, from).text;
  return [
    step(`List the Services of namespace ${to.namespace} with their ports.`, list('services', to.namespace)``),
    step(
      service
        ? `Give ${nameOf(from)} a port that ${nameOf(to)} has, in ${origin}.`
        : `Restore ${nameOf(to)}, or point ${nameOf(from)} at ${similar ? `Service ${similar}` : 'a Service that exists'} in ${origin}.`,
    ),
  ];
}
