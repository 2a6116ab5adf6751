import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { text } from '../shape.js';

const ofMariaDB = (kind: string) =>
  defineKind({
    apiVersion: 'k8s.mariadb.com/v1alpha1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    fields: { spec: { mariaDbRef: { name: text, namespace: text } } },
  });

export const MARIADB_PARTS = ['User', 'Grant', 'Database'].map(ofMariaDB);
export const MARIADB_JOBS = ['Backup', 'PhysicalBackup', 'Restore'].map(ofMariaDB);
export type MariaDBPart = ObjectOf<ReturnType<typeof ofMariaDB>>;

export const MONGODB_JOBS = ['PerconaServerMongoDBBackup', 'PerconaServerMongoDBRestore'].map((kind) =>
  defineKind({
    apiVersion: 'psmdb.percona.com/v1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    fields: { spec: { clusterName: text }, status: status({ state: text, error: text }) },
  }),
);

export const RABBITMQ_PARTS = ['User', 'Vhost', 'Permission'].map((kind) =>
  defineKind({
    apiVersion: 'rabbitmq.com/v1beta1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    fields: { spec: { rabbitmqClusterReference: { name: text, namespace: text } } },
  }),
);
