import { Package } from '../../src/resources/kinds/cozystack.js';
import { PersistentVolumeClaim } from '../../src/resources/kinds/storage.js';
import { OCIRepository } from '../../src/resources/kinds/flux-sources.js';
import {
  ControllerRevision,
  DataVolume,
  VirtualMachine,
  VirtualMachineInstance,
} from '../../src/resources/kinds/kubevirt.js';
import { annotations, condition, conditions, object, ownedBy, renderedBy } from './builders/object.js';
import type { Raw } from './builders/object.js';
import { failing, release, timingOutOn } from './builders/releases.js';
import { cozystack, deployment, pod, warningEvent } from './builders/workloads.js';

const base64 = (text: string) => Buffer.from(text).toString('base64');

/** A VM whose release loops, and whose cloud-init changed after it started. */
function changedVm(secret: (place: string) => string, url: string): Raw[] {
  const template = (version: string) => ({
    spec: {
      domain: { cpu: { cores: version.length } },
      volumes: [
        {
          name: 'a',
          cloudInitNoCloud: {
            userData: `#cloud-config\npassword: ${secret(`${version}-user-data`)}\n`,
            networkData: secret('network-data'),
          },
        },
        { name: 'b', cloudInitConfigDrive: { userDataBase64: base64(`runcmd:\n- join ${secret('encoded')} now\n`) } },
      ],
    },
  });
  const path = 'tenant-a/vm-instance-web';
  const ready = conditions(condition('Ready', 'True', '9d'));
  const vm = object(VirtualMachine, path, renderedBy(release(path)), ready, {
    metadata: { generation: 2 },
    spec: {
      runStrategy: 'Always',
      template: template('newer'),
      dataVolumeTemplates: [{ spec: { source: { http: { url } } } }],
    },
    status: { printableStatus: 'Running', created: true, ready: true, observedGeneration: 1, desiredGeneration: 2 },
  });
  const revision = `revision-start-vm-${vm.metadata.uid}-1`;
  const cloudInit = `#cloud-config\nchpasswd:\n  list: |\n    root:${secret('cloud-init')}\n`;
  return [
    release(path, timingOutOn([vm], 9), { spec: { values: { cloudInit } } }),
    vm,
    object(VirtualMachineInstance, path, ownedBy(vm), ready, template('old'), {
      status: { phase: 'Running', virtualMachineRevisionName: revision },
    }),
    object(ControllerRevision, `tenant-a/${revision}`, ownedBy(vm), {
      revision: 1,
      data: { spec: { template: template('old') } },
    }),
    warningEvent(
      vm,
      'Rejected',
      `bad lines: root:${secret('cloud-init')} and ${secret('encoded')}, ${secret('old-user-data')}`,
    ),
  ];
}

/** A broken cluster with a secret in every place where Cozystack has one, and in the messages that quote them. */
export function plantedCluster(secret = (place: string) => `PLANTED-${place}`): Raw[] {
  const inUrl = (place: string) => encodeURIComponent(secret(place));
  const url = `https://user:${inUrl('url-password')}@images.example.org/s/${inUrl('share')}/my disk.img?X-Amz-Signature=${inUrl('signature')}`;
  const slack = `https://hooks.slack.com/services/T0/B0/${inUrl('slack')}`;
  const lastApplied = JSON.stringify({ spec: { users: { app: { password: secret('last-applied') } } } });
  const values = {
    users: { app: { password: secret('values') } },
    backup: {
      s3AccessKey: secret('access-key'),
      s3SecretKey: secret('secret-key'),
      resticPassword: secret('restic'),
      s3: { credentials: { id: secret('fdb') } },
    },
    source: { http: { url } },
    addons: { cilium: { valuesOverride: { anything: secret('override') } } },
    oidc: { customConfig: `clientSecret: ${secret('oidc')}` },
    alerta: { alerts: { telegram: { token: secret('telegram') }, slack: { url: slack } } },
    nats: { config: { merge: { accounts: { A: { users: [{ password: secret('nats') }] } } } } },
    harborAdminPassword: secret('harbor'),
  };
  const container = {
    name: 'main',
    image: 'example.org/main:v1',
    command: ['sh', '-c', `login ${secret('command')}`],
    args: [`--password=${secret('argument')}`, '--token', secret('next-argument')],
    env: [
      { name: 'TELEGRAM_TOKEN', value: secret('variable') },
      { name: 'SLACK_WEBHOOK_URL', value: slack },
      { name: 'IMPORTER_ENDPOINT', value: url },
    ],
    readinessProbe: {
      httpGet: {
        path: `/?key=${inUrl('probe-path')}`,
        httpHeaders: [{ name: 'Authorization', value: secret('header') }],
      },
    },
  };
  const quoting = (...places: string[]) => `rejected ${places.map(secret).join(' and ')} at ${url} and ${slack}`;
  const terminated = {
    exitCode: 1,
    reason: 'Error',
    message: quoting('argument', 'next-argument', 'variable', 'header'),
  };
  const status = {
    name: 'main',
    ready: false,
    restartCount: 40,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated },
  };
  const crashing = pod(
    'tenant-a/alerta',
    { spec: { containers: [container] }, status: { containerStatuses: [status] } },
    conditions(condition('Ready', 'False')),
  );
  const failure = `${quoting('values', 'access-key', 'secret-key', 'restic', 'fdb', 'override', 'oidc', 'telegram', 'nats', 'harbor', 'last-applied')}: ${JSON.stringify(values.users)}`;
  const unread = (apiVersion: string, kind: string) =>
    object({ apiVersion, kind }, 'tenant-a/x', { data: { a: secret(kind) }, spec: values });
  return [
    cozystack('1.6.1'),
    ...changedVm(secret, url),
    release(
      'tenant-a/postgres-db',
      failing(failure, 9),
      { spec: { values } },
      annotations({ 'apps.cozystack.io-kubectl.kubernetes.io/last-applied-configuration': lastApplied }),
    ),
    deployment(
      'tenant-a/alerta',
      container,
      annotations({
        'kubectl.kubernetes.io/last-applied-configuration': lastApplied,
        'example.org/note': secret('annotation'),
      }),
    ),
    crashing,
    warningEvent(
      crashing,
      'BackOff',
      `ALTER ROLE app PASSWORD '${inUrl('from-a-secret').replaceAll("'", '')}' failed; ${quoting('values')}`,
    ),
    object(Package, 'cozystack.cozystack-platform', {
      spec: { components: { platform: { values: { dns: { apiToken: secret('package') } } } } },
    }),
    release('cozy-dns/dns', failing(quoting('package'), 9)),
    object(
      DataVolume,
      'tenant-a/disk',
      { spec: { source: { http: { url } } } },
      conditions(condition('Running', 'False', '1h', 'Error', quoting('url-password'))),
    ),
    object(PersistentVolumeClaim, 'tenant-a/disk', annotations({ 'cdi.kubevirt.io/storage.import.endpoint': url })),
    object(OCIRepository, 'cozy-system/packages', { spec: { url } }),
    unread('v1', 'Secret'),
    unread('apps.cozystack.io/v1alpha1', 'Postgres'),
    unread('core.cozystack.io/v1alpha1', 'TenantSecret'),
    unread('bootstrap.cluster.x-k8s.io/v1alpha3', 'TalosConfigTemplate'),
  ];
}
