import { ApplicationDefinition } from '../resources/kinds/cozystack.js';
import { Event } from '../resources/kinds/core.js';
import { isTenantNamespace } from '../resources/labels.js';
import { kindIdOf } from '../resources/object.js';
import type { KubeObject } from '../resources/object.js';
import type { Reading } from '../snapshot/coverage.js';
import { Evidence } from '../snapshot/evidence.js';
import { Snapshot } from '../snapshot/snapshot.js';
import { isRecord } from '../support/collections.js';

const WITHHELD = '[names another tenant]';
// The platform has parts of its own with such names: cozystack.tenant-application, tenant-rd.
const TENANT_NAME = /(?<![a-z0-9]|cozystack[.-]|multi-)tenant-[a-z0-9]+(?:-[a-z0-9]+)*/g;
const IN_EVERY_CLUSTER = new Set(['tenant-root', 'tenant-rd']);

export const tenantsIn = (text: string): string[] => (text.includes('tenant-') ? (text.match(TENANT_NAME) ?? []) : []);

export const namesAnotherTenant = (text: string, own: string): boolean =>
  tenantsIn(text).some((name) => name !== own && !IN_EVERY_CLUSTER.has(name));

/** A message that names a tenant names its objects too, so all of it goes. */
function withheld(value: unknown, isForeign: (text: string) => boolean): unknown {
  if (typeof value === 'string') return isForeign(value) ? WITHHELD : value;
  if (Array.isArray(value)) return value.map((item) => withheld(item, isForeign));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([key]) => !isForeign(key));
  return Object.fromEntries(entries.map(([key, inner]) => [key, withheld(inner, isForeign)]));
}

/**
 * Takes out what a read of one namespace still brings of other tenants: the platform's objects
 * about them, and its messages that name them. The namespace's own objects stay as they are.
 */
export function withoutOtherTenants(snapshot: Snapshot, own: string): Snapshot {
  const isForeign = (text: string) => namesAnotherTenant(text, own);
  // Of tenant-root, only the services that all tenants share were read.
  const isOther = (namespace = '') => isTenantNamespace(namespace) && isForeign(namespace);
  const objects = snapshot.objects.flatMap((object): KubeObject[] => {
    const { namespace, name, labels, ownerReferences } = object.metadata;
    if (isOther(namespace)) return [];
    // "Preempted by tenant-b/web" is written into the victim's namespace.
    if (namespace === own && Event.is(object) && object.message?.match(/\btenant-[a-z0-9-]+(?=\/)/g)?.some(isForeign))
      return [{ ...object, message: WITHHELD } as Event];
    if (namespace === own || name === own || kindIdOf(object) === ApplicationDefinition.id) return [object];
    const about = Event.is(object) ? [object.involvedObject, object.message] : [];
    if (isForeign(JSON.stringify([name, labels, ownerReferences, about]))) return [];
    return [isForeign(JSON.stringify(object)) ? (withheld(object, isForeign) as KubeObject) : object];
  });
  const readings = snapshot.readings
    .filter(({ namespace }) => !isOther(namespace))
    .map((reading) => withheld(reading, isForeign) as Reading);
  const notes = snapshot.origin.notes?.filter((note) => !isForeign(note));
  const scrapes = snapshot.evidence.scrapes
    .filter(({ request, reason }) => !isForeign(JSON.stringify([request, reason])))
    .map((scrape) => ({
      ...scrape,
      samples: scrape.samples.filter(({ labels }) => !isForeign(JSON.stringify(labels))),
    }));
  return new Snapshot(
    objects,
    readings,
    { ...snapshot.origin, namespace: own, notes },
    snapshot.kinds,
    new Evidence([], scrapes),
  );
}
