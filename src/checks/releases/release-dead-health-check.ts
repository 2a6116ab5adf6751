import { wiringOriginOf } from '../../facts/releases/values-origin.js';
import { get } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { inventoryOf } from '../../resources/inventory.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { APP_KIND } from '../../resources/labels.js';
import { kindIdOf, labelOf, pathOf } from '../../resources/object.js';
import { specOwnerOf } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { count, listOf } from '../../support/words.js';
import type { Group } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const correctIn = (origin: string) =>
  `Drop the health expressions in ${origin}, or have it wait with the poller strategy.`;

const ofKind = (kind: string): Group => ({
  key: `release-dead-health-check/${kind}`,
  describe: (members) => ({
    title: `The health expressions of ${count(members.length, `${kind} release`)} are never evaluated`,
    remedy: [step(correctIn(`the ApplicationDefinition of ${kind}`))],
  }),
});

export const releaseDeadHealthCheck = defineCheck({
  id: 'release-dead-health-check',
  area: 'releases',
  advisory: true,
  title: 'Health expressions that never run',
  explanation: {
    detects:
      'A HelmRelease with healthCheckExprs that also uses the legacy wait, or disables the wait for both install and upgrade.',
    why: 'Only the poller evaluates the expressions. Without it the release turns Ready although the gate that its author wrote has never been checked.',
    lookAlikes:
      'An expression for a kind that the release does not render is quiet: charts have optional objects. Expressions that are always true gate nothing anyway, and are a notice.',
    remedy: 'Correct the definition or chart that sets them.',
    never: 'Do not turn the wait back on for a VM release: it will loop.',
  },
  examines: [need(HelmRelease)],
  subjects: ({ snapshot }) => snapshot.all(HelmRelease),
  examine(release) {
    const { healthCheckExprs = [], waitStrategy, install, upgrade } = release.spec ?? {};
    const isLegacy = waitStrategy?.name === 'legacy';
    if (healthCheckExprs.length === 0 || !(isLegacy || (install?.disableWait && upgrade?.disableWait)))
      return undefined;
    const rendered = new Set(inventoryOf(release).map(kindIdOf));
    const gates = healthCheckExprs.filter(
      ({ apiVersion = '', kind = '' }) => rendered.size === 0 || rendered.has(kindIdOf({ apiVersion, kind })),
    );
    if (gates.length === 0) return undefined;
    const kind = specOwnerOf(release) === 'application' ? labelOf(release, APP_KIND) : undefined;
    const why = isLegacy ? 'it uses the legacy wait' : 'disableWait is set for install and upgrade';
    return {
      severity: gates.every(({ current }) => current?.trim() === 'true') ? 'info' : 'warning',
      summary: `The healthCheckExprs of release ${pathOf(release)} never run, because ${why}.`,
      evidence: [`It turns Ready whatever the state of its ${listOf(gates.map((gate) => gate.kind ?? 'object'))}.`],
      remedy: [step(correctIn(wiringOriginOf(release)), get(release)`-o jsonpath={.spec.healthCheckExprs}`)],
      group: kind ? ofKind(kind) : undefined,
      columns: { Release: release.metadata.name },
    };
  },
});
