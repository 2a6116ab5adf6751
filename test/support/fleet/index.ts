import { createHash } from 'node:crypto';
import { labels } from '../builders/object.js';
import type { Raw } from '../builders/object.js';
import { kafkaApplication } from './kafka.js';
import { machineOf } from './machine.js';
import { TENANT, uuid, withManagedFields } from './parts.js';
import { namespaceOf, platform, valuesSecret } from './platform.js';

const MACHINES = ['web', 'db', 'build'];

function templateOf(isLooping: boolean): string {
  const objects = [
    namespaceOf(TENANT, labels({ 'namespace.cozystack.io/host': `${TENANT}.example.org` }), {
      metadata: { uid: uuid('') },
    }),
    valuesSecret(TENANT),
    ...MACHINES.flatMap((name, index) => machineOf(name, index, isLooping)),
    ...kafkaApplication(),
  ];
  return JSON.stringify(objects.map(withManagedFields));
}

function tenantFrom(template: string, name: string): Raw[] {
  const digits = (_: string, length: string, seed: string) =>
    createHash('sha256').update(`${name}/${seed}`).digest('hex').slice(0, Number(length));
  return JSON.parse(
    template
      .replaceAll(TENANT, name)
      .replace(/HEX<(\d+):([^<>]*)>/g, digits)
      .replaceAll(TENANT.toLowerCase(), name),
  );
}

/**
 * A cluster of `tenant-t0`, `tenant-t1` and so on, as of the builders' NOW. Each has the VMs web, db and build with
 * their disks, and a Kafka. In the first `looping` tenants all three VM releases loop.
 */
export function fleet(tenants: number, looping = Math.round((tenants * 45) / 57)): Raw[] {
  const [broken, healthy] = [templateOf(true), templateOf(false)];
  const ofTenant = (_: unknown, index: number) => tenantFrom(index < looping ? broken : healthy, `tenant-t${index}`);
  return [...platform(), ...Array.from({ length: tenants }, ofTenant).flat()];
}
