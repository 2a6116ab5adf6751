import { describe, expect, it } from 'vitest';
import { tenantLabelsMissing } from '../../../src/checks/network/tenant-labels-missing.js';
import { Namespace } from '../../../src/resources/kinds/core.js';
import { ingressTo } from '../../support/builders/network.js';
import { labels, object } from '../../support/builders/object.js';
import { commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';

const tenant = (name, ...ancestors) =>
  object(
    Namespace,
    name,
    labels({ 'namespace.cozystack.io/ingress': 'tenant-root' }),
    ...ancestors.map((one) => labels({ [`tenant.cozystack.io/${one}`]: '' })),
  );
const nested = tenant('tenant-a-b', 'tenant-a', 'tenant-a-b');

describe('tenant-labels-missing', () => {
  it.each([
    ['a whole line of ancestors', tenant('tenant-a-b', 'tenant-root', 'tenant-a', 'tenant-a-b')],
    ['the root', tenant('tenant-root')],
    ['a namespace that the chart did not make', tenant('tenant-x')],
  ])('is quiet about %s', (_, namespace) => {
    expect(findingsOf(tenantLabelsMissing, [namespace])).toEqual([]);
  });

  it("is a note until the ancestor's ingress has something to reach", () => {
    expect(findingOf(tenantLabelsMissing, [nested]).severity).toBe('info');
    const finding = findingOf(tenantLabelsMissing, [nested, ingressTo('tenant-a-b/in', 'web')]);
    expect(finding.severity).toBe('warning');
    expect(commandsOf(finding)[0]).toBe(
      'kubectl label namespace tenant-a-b --overwrite tenant.cozystack.io/tenant-root=',
    );
  });
});
