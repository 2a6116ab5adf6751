import { Namespace } from '../../../../src/resources/kinds/core.js';
import { IP } from '../../../../src/resources/kinds/kubevirt.js';
import { object, patched } from '../../../support/builders/object.js';
import { NO_WAIT, REMEDIATING } from '../../../support/builders/releases.js';
import { app, KEEP, stamp, vmOf } from '../example.js';
import type { Examples } from '../example.js';

const instance = app('VMInstance');
const STOPPED = { spec: { runStrategy: 'Halted' } };
const address = object(IP, 'vminstance-main.tenant-a', { spec: { ipAddress: '10.244.0.9' } });
const CHART_IN_TEMPLATE = { spec: { template: { metadata: { labels: { 'helm.sh/chart': 'vm-instance-0.0.0' } } } } };

const SYSTEM = { metadata: { labels: { 'cozystack.io/system': 'true' } } };
const HELD = { metadata: { annotations: { 'meta.helm.sh/release-name': 'cozystack' } } };

export const EVERY_UPGRADE: Examples = {
  'upgrade-vm-rolled-back': {
    upgrade: ['1.6.1', '1.6.2'],
    quiet: [[instance], [patched(app('Postgres'), REMEDIATING)], [patched(instance, REMEDIATING, NO_WAIT)]],
    found: [[[patched(instance, REMEDIATING)], /^warning.*rolled back.*RetryOnFailure","retryInterval/]],
  },
  'upgrade-vm-wait-loop': {
    upgrade: ['1.4.6', '1.6.2'],
    quiet: [
      [instance, vmOf(instance)],
      [patched(instance, NO_WAIT), vmOf(instance, STOPPED)],
      [app('Kubernetes'), vmOf(app('Kubernetes'), STOPPED)],
    ],
    found: [
      [[instance, vmOf(instance, STOPPED)], /^warning.*is stopped.*disableWait/],
      [[instance, vmOf(instance, { metadata: { generation: 2 } })], /^warning.*behind in generation/],
      [[instance, vmOf(instance), address], /^warning.*address pin/],
      [[instance, vmOf(instance, CHART_IN_TEMPLATE)], /^info.*if its chart changes/],
    ],
  },
  'upgrade-keep-annotation': {
    upgrade: ['1.6.1', '1.6.2'],
    quiet: [[object(Namespace, 'cozy-system', KEEP), object(Namespace, 'tenant-a'), stamp(54)]],
    found: [
      [[object(Namespace, 'cozy-system')], /^warning.*kubectl annotate namespace cozy-system --overwrite \S+=keep/],
      [[object(Namespace, 'cozy-system', SYSTEM)], /^info.*No Helm release holds it/],
      [[object(Namespace, 'cozy-system', SYSTEM, HELD)], /^warning.*may delete it/],
      [[stamp(54, {})], /^warning.*-n cozy-system annotate configmap cozystack-version/],
    ],
  },
};
