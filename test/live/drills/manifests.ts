import type { Raw } from '../../support/builders/object.js';
import { PROVISIONER } from './stand-ins.js';

export const manifest = (apiVersion: string, kind: string, name: string, rest: Raw = {}): Raw => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...rest.metadata },
});

export const template = (app: string, tag = 'v1', more: Raw = {}) => ({
  metadata: { labels: { app } },
  spec: { containers: [{ name: app, image: `example.org/${app}:${tag}`, ports: [{ containerPort: 80 }] }], ...more },
});

export const workload = (kind: string, app: string, spec: Raw = {}) =>
  manifest('apps/v1', kind, app, { spec: { selector: { matchLabels: { app } }, template: template(app), ...spec } });

export const service = (app: string) =>
  manifest('v1', 'Service', app, { spec: { selector: { app }, ports: [{ port: 80 }] } });

export const claim = (name: string, storageClassName: string) =>
  manifest('v1', 'PersistentVolumeClaim', name, {
    spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });

export const mounting = (claimName: string) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });

export const storageClass = (name: string, more: Raw = {}) =>
  manifest('storage.k8s.io/v1', 'StorageClass', name, { provisioner: PROVISIONER, ...more });
