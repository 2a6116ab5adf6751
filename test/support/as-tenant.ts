import { CHECKS } from '../../src/checks/index.js';
import { diagnose, planFor } from '../../src/diagnosis/diagnose.js';
import type { View } from '../../src/diagnosis/diagnose.js';
import { describeKind } from '../../src/resources/kind.js';
import { APPS_VERSION } from '../../src/resources/tenant-applications.js';
import { SnapshotBuilder } from '../../src/snapshot/builder.js';
import { need } from '../../src/snapshot/needs.js';
import { NOW } from './builders/object.js';
import type { Raw } from './builders/object.js';
import { applicationsAmong, mayList } from './builders/tenants.js';
import type { TenantRole } from './builders/tenants.js';

interface Options {
  role?: TenantRole;
  namespace?: string;
  view?: View;
  now?: number;
  /** Why the apps API gave nothing. */
  outage?: string;
}

/** Diagnoses what a tenant's role would let through of a cluster's objects. */
export function asTenant(
  objects: Raw[],
  { role = 'view', namespace = 'tenant-a', view, now = NOW, outage }: Options = {},
) {
  const options = { checks: CHECKS, namespace, view };
  const builder = new SnapshotBuilder(planFor(options));
  const own = objects.filter(({ metadata }) => metadata.namespace === namespace);
  for (const request of builder.plan.requests) {
    const { kind } = request;
    const isAllowed = request.namespace === namespace && mayList(role, kind.group, kind.plural);
    for (const raw of own) if (isAllowed && kind.is(raw as never)) builder.add(raw);
    const refused = { state: 'unreadable', reason: `cannot list ${kind.resource}: forbidden` } as const;
    builder.record(request, isAllowed ? { state: 'complete' } : refused);
  }
  if (!outage) for (const application of applicationsAmong(own)) builder.add(application);
  const listed = need(describeKind({ apiVersion: APPS_VERSION, kind: 'Postgres', plural: 'postgreses' }), {
    namespace,
  });
  builder.record(listed, outage ? { state: 'unreadable', reason: outage } : { state: 'complete' });
  const snapshot = builder.finish({ source: 'live', name: 'test', time: now, clock: 'flag' });
  return { snapshot, ...diagnose(snapshot, options) };
}
