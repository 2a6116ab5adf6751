import { Flags } from '@oclif/core';
import { durationFlag } from './flags.js';

const state = { helpGroup: 'STATE' };
const destination = { helpGroup: 'DESTINATION' };

export const destinationFlags = {
  configmap: Flags.string({
    ...state,
    exclusive: ['dir'],
    helpValue: '[NS/]NAME',
    summary: 'Keep the latest report and the state in this ConfigMap.',
  }),
  dir: Flags.string({ ...state, helpValue: 'PATH', summary: 'Keep dated reports and the state in this folder.' }),
  keep: Flags.integer({
    ...state,
    min: 1,
    dependsOn: ['dir'],
    helpValue: 'COUNT',
    summary: 'How many dated reports to keep. Default: 200.',
  }),
  schedule: Flags.string({
    ...state,
    helpValue: 'CRON',
    summary: 'When runs are due, in UTC. A run that follows missed ones says so.',
  }),
  webhook: Flags.string({
    ...destination,
    helpValue: 'URL',
    summary: 'Post a message when incidents are new, worse or resolved. Or set COZY_DOCTOR_WEBHOOK_URL.',
  }),
  'webhook-format': Flags.option({
    ...destination,
    options: ['json', 'slack'] as const,
    helpValue: 'json|slack',
    summary: "Default: slack for Slack's own host, else json.",
  })(),
  'remind-after': durationFlag({
    ...destination,
    summary: 'Remind the webhook of a critical incident after this long; 0 never does. Default: 4h.',
  }),
  alertmanager: Flags.string({
    ...destination,
    multiple: true,
    multipleNonGreedy: true,
    helpValue: 'URL',
    summary: 'Keep one alert firing for each incident. Name every replica. Or set COZY_DOCTOR_ALERTMANAGER_URL.',
  }),
  'alert-ttl': durationFlag({ ...destination, summary: 'End an alert that no run renews for this long. Default: 2h.' }),
  pushgateway: Flags.string({
    ...destination,
    helpValue: 'URL',
    summary: 'Push metrics. Or set COZY_DOCTOR_PUSHGATEWAY_URL.',
  }),
  'command-context': Flags.string({
    ...destination,
    helpValue: 'NAME',
    summary: "Write commands for this context of the reader's kubeconfig, not for this run's connection.",
  }),
  'notify-info': Flags.boolean({ ...destination, summary: 'Announce incidents of severity info too.' }),
  'resolve-after': durationFlag({
    ...destination,
    summary: 'Call an incident resolved only when it has stayed away this long. Default: at once.',
  }),
};
