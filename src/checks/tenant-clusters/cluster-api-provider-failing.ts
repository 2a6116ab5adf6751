import { CAPI_OPERATOR } from '../../facts/controllers/data-controllers.js';
import { byCondition, isTrouble } from '../../resources/health.js';
import { PROVIDERS } from '../../resources/kinds/cluster-api-providers.js';
import { statusCheck } from '../status.js';

const STAGES = ['PreflightCheckPassed', 'ProviderInstalled', 'ProviderUpgraded'];
// Ready mirrors the provider's Deployment, which is unavailable during any restart.
const PROGRESS = /^(WaitingForCoreProviderReady|NoDeploymentAvailable|MinimumReplicasUnavailable)/;

export const clusterApiProviderFailing = statusCheck({
  id: 'cluster-api-provider-failing',
  area: 'platform',
  title: 'A provider of Cluster API is not installed',
  explanation: {
    detects:
      'A core, bootstrap, control plane or infrastructure provider that the Cluster API operator cannot check, install or upgrade, or that stays unready.',
    why: 'Its release is Ready once the object exists. Without the provider no tenant cluster is created, scaled or healed.',
    lookAlikes: 'A provider that waits for the core provider during an installation, and one that restarts.',
    remedy: "Follow the provider's message and the log of the Cluster API operator, which retries by itself.",
    never: 'Do not delete the provider or its CRDs: every tenant cluster is made of those kinds.',
  },
  kinds: PROVIDERS,
  health: (provider) =>
    STAGES.map((stage) => byCondition(provider, stage, PROGRESS)).find(isTrouble) ??
    byCondition(provider, 'Ready', PROGRESS),
  observesOnSuccess: true,
  severity: 'warning',
  grace: '10m',
  pods: 'owned',
  controller: CAPI_OPERATOR,
});
