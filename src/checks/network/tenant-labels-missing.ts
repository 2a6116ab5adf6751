import { ENTRANCE_NEEDS } from '../../facts/network/references.js';
import { label } from '../../remedies/changes.js';
import { step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { Namespace } from '../../resources/kinds/core.js';
import { ROOT_TENANT } from '../../resources/kinds/tenant-clusters.js';
import { isTenantNamespace } from '../../resources/labels.js';
import { isDeleting, labelOf, nameOf } from '../../resources/object.js';
import { parentNamespaceOf } from '../../resources/tenants.js';
import { isAtLeast } from '../../resources/version.js';
import { need } from '../../snapshot/needs.js';
import { present, reachable } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { defineCheck } from '../check.js';

const PREFIX = 'tenant.cozystack.io/';

export const tenantLabelsMissing = defineCheck({
  id: 'tenant-labels-missing',
  area: 'cluster',
  title: "A tenant lacks its ancestors' labels",
  explanation: {
    detects:
      "A tenant's namespace without the label tenant.cozystack.io/NAME of itself or of a tenant above it. It is a warning when that tenant's ingress or gateway publishes something in the namespace, and a note otherwise.",
    why: "A tenant's network policy lets its pods reach only namespaces with its label. Without it, the ancestor's ingress times out on this tenant's Services while everything reads Ready. Before 1.5.4 the chart left the root's label off every tenant below the first level.",
    lookAlikes:
      "The root tenant, and a namespace that has none of these labels, which the Tenant's chart did not make.",
    remedy: 'Add the labels. Helm leaves them in place, and from 1.5.4 the chart writes them itself.',
    never: "Do not delete or widen the ancestor's network policy: it keeps tenants apart.",
  },
  examines: [need(Namespace)],
  consults: ENTRANCE_NEEDS,
  subjects: ({ snapshot }) => snapshot.all(Namespace),
  examine(namespace, { snapshot, version }) {
    const { name, labels = {} } = namespace.metadata;
    const isChartMade = isTenantNamespace(name) && Object.keys(labels).some((key) => key.startsWith(PREFIX));
    if (!isChartMade || name === ROOT_TENANT || isDeleting(namespace)) return undefined;
    const line = reachable([name], (one) => present([parentNamespaceOf(one)]));
    const shutOut = [...line].filter((one) => labels[PREFIX + one] === undefined);
    if (shutOut.length === 0) return undefined;

    const isCutOff = (service: string) =>
      shutOut.includes(labelOf(namespace, `namespace.cozystack.io/${service}`) ?? '');
    const entrances = ENTRANCE_NEEDS.filter(({ kind }) =>
      isCutOff(kind.kind === 'Ingress' ? 'ingress' : 'gateway'),
    ).flatMap(({ kind }) => snapshot.inNamespace(kind, name));
    const keys = shutOut.map((one) => PREFIX + one);
    return {
      severity: entrances.length > 0 ? 'warning' : 'info',
      summary: `Namespace ${name} lacks the label ${listOf(keys)}, so the network policy of ${listOf(shutOut)} keeps its pods out.`,
      evidence: [
        entrances.length > 0 && `Requests through ${listOf(entrances.map(nameOf), 2)} cannot reach their Services.`,
        isCutOff('monitoring') && 'The monitoring that it uses runs there, and may not reach its pods.',
        version &&
          !isAtLeast(version, '1.5.4') &&
          `The chart of Cozystack ${version.text} omits the root's label; 1.5.4 fixes that.`,
      ],
      hurts: entrances,
      remedy: [
        step(
          `Label namespace ${name} as the Tenant's chart does, which lets the pods of ${listOf(shutOut)} reach it.`,
          label(namespace, Object.fromEntries(keys.map((key) => [key, '']))),
        ),
        step(`Check that namespace ${name} has its labels.`, untilResolved(1)),
      ],
    };
  },
});
