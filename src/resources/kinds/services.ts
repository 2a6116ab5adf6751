import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { number, text } from '../shape.js';

export const PostgresCluster = defineKind({
  apiVersion: 'postgresql.cnpg.io/v1',
  kind: 'Cluster',
  plural: 'clusters',
  fields: {
    spec: { instances: number },
    status: status({ phase: text, phaseReason: text, readyInstances: number, currentPrimary: text }),
  },
});
export type PostgresCluster = ObjectOf<typeof PostgresCluster>;

/** The operator objects of the services in checks/services. A release may wait on any of them. */
export const SERVICE_KINDS = [PostgresCluster];
