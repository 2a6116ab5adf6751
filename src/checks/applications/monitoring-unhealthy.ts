import {
  broken,
  brokenBy,
  currentIf,
  HEALTHY,
  patientWhileNew,
  resting,
  statusWrittenAt,
  UNKNOWN,
  working,
} from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { Grafana, GRAFANA_CONTENT, VICTORIA_SERVERS, VICTORIA_SETTINGS } from '../../resources/kinds/monitoring.js';
import type { VictoriaObject } from '../../resources/kinds/monitoring.js';
import { need } from '../../snapshot/needs.js';
import { statusCheck } from '../status.js';

const operator = (name: string) => ({ name, namespace: `cozy-${name}`, labels: `app.kubernetes.io/name=${name}` });
const VICTORIA_OPERATOR = operator('victoria-metrics-operator');
const GRAFANA_OPERATOR = operator('grafana-operator');

function victoriaHealth(object: VictoriaObject): Health {
  const { updateStatus, reason, conditions = [] } = object.status ?? {};
  const since = conditions.find(({ status }) => status === 'False')?.lastTransitionTime ?? statusWrittenAt(object);
  if (updateStatus === 'failed') return broken(reason ?? 'update failed', since);
  if (updateStatus === 'expanding') return working('its update has not ended', since);
  if (updateStatus === 'paused') return resting(updateStatus);
  return updateStatus === 'operational' ? HEALTHY : UNKNOWN;
}

export const victoriaUnhealthy = statusCheck({
  id: 'victoria-unhealthy',
  area: 'applications',
  title: 'A server for metrics or logs cannot be updated',
  explanation: {
    detects:
      'A VictoriaMetrics or VictoriaLogs server, agent or alerter whose updateStatus is failed, or stays expanding.',
    why: 'Its pods run on with their old configuration, or not at all, so metrics and alerts go missing unnoticed.',
    lookAlikes: 'A paused object, and an update under way.',
    remedy: 'Repair the pod that is down, or what the reason names. The operator retries.',
    never: "Do not delete a cluster's claims to get it started: they hold the metrics or logs.",
  },
  kinds: VICTORIA_SERVERS,
  health: victoriaHealth,
  severity: 'warning',
  grace: '10m',
  pods: 'owned',
  controller: VICTORIA_OPERATOR,
});

export const victoriaSettingUnhealthy = statusCheck({
  id: 'victoria-setting-unhealthy',
  area: 'applications',
  title: 'An alert rule or a scrape is left out',
  explanation: {
    detects: 'A VMRule, VMServiceScrape, VMPodScrape or VMNodeScrape whose updateStatus is failed.',
    why: 'The operator leaves it out of the configuration, so its alerts never fire or its targets are not scraped.',
    lookAlikes: 'One that no agent selects has no status.',
    remedy: 'Correct the expression, or restore the Secret or ConfigMap, that the reason names.',
    never: 'Do not restart the agent for it: the operator builds the configuration.',
  },
  kinds: VICTORIA_SETTINGS,
  health: victoriaHealth,
  severity: 'warning',
  grace: '10m',
  controller: VICTORIA_OPERATOR,
});

export const grafanaUnhealthy = statusCheck({
  id: 'grafana-unhealthy',
  area: 'applications',
  title: 'The operator cannot set up a Grafana',
  explanation: {
    detects: 'A Grafana whose stageStatus is failed, or stays in progress.',
    why: 'The operator gives it no dashboard and no data source until every stage has succeeded.',
    lookAlikes: 'A new instance.',
    remedy: 'Repair what the stage and its message name. The operator retries.',
    never: 'Do not delete its database: users and their own dashboards are kept there.',
  },
  kinds: [Grafana],
  health(grafana) {
    const { stage, stageStatus, lastMessage } = grafana.status ?? {};
    if (!stageStatus || stageStatus === 'success') return stageStatus ? HEALTHY : UNKNOWN;
    const message = `stage ${stage} is ${stageStatus}${lastMessage ? `: ${lastMessage}` : ''}`;
    return patientWhileNew(grafana, (stageStatus === 'failed' ? broken : working)(message, statusWrittenAt(grafana)));
  },
  severity: 'warning',
  grace: '10m',
  pods: 'owned',
  controller: GRAFANA_OPERATOR,
});

export const grafanaContentUnhealthy = statusCheck({
  id: 'grafana-content-unhealthy',
  area: 'applications',
  title: 'Dashboards or data sources do not reach Grafana',
  explanation: {
    detects: 'A GrafanaDashboard or GrafanaDatasource that could not be applied, or that matches no Grafana.',
    why: 'Grafana runs, but lacks the dashboard or cannot query the metrics.',
    lookAlikes: 'Those of a new Grafana wait for it to start. Those of a failing one are its symptoms.',
    remedy: 'Repair Grafana, or the address that the message names. The operator retries.',
    never: 'Do not make them again in Grafana by hand: the operator overwrites them.',
  },
  kinds: GRAFANA_CONTENT,
  health(content) {
    const { NoMatchingInstances: isOrphan, lastMessage, hash } = content.status ?? {};
    const unapplied = currentIf(content, 'DashboardSynchronized', 'False');
    const message = isOrphan ? 'no Grafana matches its instanceSelector' : lastMessage;
    if (message) return patientWhileNew(content, broken(message, statusWrittenAt(content)));
    if (unapplied) return patientWhileNew(content, brokenBy(unapplied));
    return hash ? HEALTHY : UNKNOWN;
  },
  severity: 'warning',
  grace: '15m',
  controller: GRAFANA_OPERATOR,
  parent: ({ metadata: { namespace } }, { snapshot }) =>
    snapshot.inNamespace(Grafana, namespace)[0] ?? Grafana.ref(namespace, 'grafana'),
  consults: [need(Grafana)],
});
