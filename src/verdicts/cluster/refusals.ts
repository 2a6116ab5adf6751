import type { Refusal } from '../../facts/cluster/refusals.js';
import { FAILURE_CHECKS } from '../../facts/releases/failure.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { keyOf, kindIdOf } from '../../resources/object.js';
import { uniqueBy } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { findingsOn } from '../verdict.js';
import type { CheckId } from '../ids/index.js';
import type { Link } from '../verdict.js';

// These kinds also have findings that a refusal does not explain, such as a suspension or a failed backup.
const EXPLAINED_BY_A_REFUSAL: Readonly<Record<string, CheckId[]>> = {
  [HelmRelease.id]: [...FAILURE_CHECKS, 'deletion-stuck'],
  [VirtualMachine.id]: ['vm-not-running', 'deletion-stuck'],
  [PostgresCluster.id]: ['postgres-unhealthy', 'deletion-stuck'],
};

/** The findings that these refusals explain. */
export const symptomsOf = (refusals: readonly Refusal[]): Maybe<Link>[] =>
  uniqueBy(refusals, ({ about }) => keyOf(about)).flatMap(({ about }) => [
    findingsOn(about, ...(EXPLAINED_BY_A_REFUSAL[kindIdOf(about)] ?? [])),
    about.kind === VirtualMachineInstance.kind &&
      findingsOn(VirtualMachine.ref(about.namespace, about.name), 'vm-not-running'),
  ]);
