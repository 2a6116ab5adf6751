import { describe, expect, it } from 'vitest';
import { APPLICATION_CHECKS } from '../../../src/checks/applications/index.js';
import { isStatusCheck } from '../../../src/checks/status.js';
import { PersistentVolumeClaim } from '../../../src/resources/kinds/storage.js';
import { StatefulSet } from '../../../src/resources/kinds/workloads.js';
import { parseTime } from '../../../src/support/time.js';
import { unready } from '../../support/builders/cluster.js';
import {
  ago,
  condition,
  conditions,
  created,
  labels,
  object,
  ownedBy,
  patched,
  renderedBy,
} from '../../support/builders/object.js';
import { writtenBy } from '../../support/builders/platform.js';
import { applicationRelease } from '../../support/builders/releases.js';
import { pod } from '../../support/builders/workloads.js';
import { commandsOf, reportOf, said, snapshotOf } from '../../support/diagnose.js';

const checks = APPLICATION_CHECKS.filter(isStatusCheck);
const KINDS = checks.flatMap(({ row }) => row.kinds);

/** An object of the kind whose id begins so. */
const one = (id: string, ...patches) => {
  const kind = KINDS.find((candidate) => `${candidate.id}.`.startsWith(`${id}.`));
  return object(kind, kind.clusterScoped ? 'x' : 'tenant-a/x', ...patches);
};
const status = (fields, changed?: string) =>
  patched({ status: fields }, changed ? writtenBy('operator', changed, { 'f:status': {} }) : {});
const is = (type, value, since?, reason?, message?) => conditions(condition(type, value, since, reason, message));
const notReady = (since, reason, message?) => is('Ready', 'False', since, reason, message);
const named = (name) => ({ metadata: { name } });
const findings = (objects) => reportOf([objects].flat(), { checks }).findings;

const redis = (...roles) => {
  const set = object(StatefulSet, 'tenant-a/rfr-x', ownedBy(one('RedisFailover')));
  const members = roles.map(([role, ...patches], index) =>
    pod(`tenant-a/rfr-x-${index}`, ownedBy(set), labels({ 'redisfailovers-role': role }), ...patches),
  );
  return [one('RedisFailover'), set, ...members];
};
const replica = (fields) => status({ currentPrimary: 'x-0', replication: { replicas: { 'x-1': fields } } });
const AVAILABLE = { configured: true, health: { available: true, fullReplication: true } };
const MONGO_BACKUP = 'PerconaServerMongoDBBackup';
const OF_X = { spec: { clusterName: 'x', mariaDbRef: { name: 'x' } } };

describe("the rows of applications' operators", () => {
  it.each([
    ['a replicating MariaDB', one('MariaDB', is('Ready', 'True'), replica({ lastIOErrno: 0, lastSQLErrno: 0 }))],
    ['a suspended MariaDB', one('MariaDB', notReady('9d', 'Suspended'))],
    ['an updating MariaDB', one('MariaDB', notReady('20m', 'Updating'))],
    ['the user of a new MariaDB', one('User.k8s', created('8m'), notReady('8m', 'Failed', 'MariaDB not ready'))],
    ['a scheduled MariaDB backup', one('Backup.k8s', is('Complete', 'False', '9d', 'CronJobScheduled', 'Scheduled'))],
    [
      "a backup that Cozystack's job reports on",
      one(
        'Backup.k8s',
        is('Complete', 'True', '1h', 'JobFailed'),
        labels({ 'backups.cozystack.io/owned-by.BackupJobName': 'j' }),
      ),
    ],
    [
      'a ready MongoDB that once had an error',
      one('PerconaServerMongoDB', status({ state: 'ready' }), is('error', 'True')),
    ],
    ['a paused MongoDB', one('PerconaServerMongoDB', status({ state: 'paused' }))],
    [
      'a rolling MongoDB, whose conditions are as old as itself',
      one(
        'PerconaServerMongoDB',
        status({ state: 'initializing' }),
        conditions(condition('initializing', 'True', '30d'), condition('ready', 'True', '30d')),
      ),
    ],
    [
      'a failed MongoDB backup that a good one followed',
      [
        one(MONGO_BACKUP, OF_X, status({ state: 'error' })),
        one(MONGO_BACKUP, OF_X, named('y'), created('1d'), status({ state: 'ready' })),
      ],
    ],
    [
      'a completed ClickHouse with old errors',
      one('ClickHouseInstallation', status({ status: 'Completed', errors: ['old'] })),
    ],
    ['a stopped ClickHouse', one('ClickHouseInstallation', { spec: { stop: 'yes' } }, status({ status: 'Aborted' }))],
    ['a Kafka with a warning', one('Kafka', conditions(condition('Warning', 'True'), condition('Ready', 'True')))],
    ['a new Kafka', one('Kafka', is('NotReady', 'True', '12m', 'Creating'))],
    ['a paused topic', one('KafkaTopic', is('ReconciliationPaused', 'True'))],
    ['a new RabbitMQ', one('RabbitmqCluster', created('8m'), is('ClusterAvailable', 'False', '8m'))],
    [
      'a RabbitMQ with warnings',
      one('RabbitmqCluster', conditions(condition('ClusterAvailable', 'True'), condition('NoWarnings', 'False'))),
    ],
    ['a Redis with a master', redis(['master'], ['slave'])],
    ['a new Redis', redis(['slave', unready('2m')], ['slave', unready('2m')])],
    ['an available FoundationDB', one('FoundationDBCluster', status({ ...AVAILABLE, generations: { reconciled: 1 } }))],
    ['a new FoundationDB', one('FoundationDBCluster', created('20m'), status({ health: {} }))],
    ['a single OpenSearch node', one('OpenSearchCluster', status({ health: 'yellow', availableNodes: 1 }, '9d'))],
    ['an OpenSearch that its operator cannot ask', one('OpenSearchCluster', status({ health: 'unknown' }, '9d'))],
    ['an expanding VMCluster', one('VMCluster', status({ updateStatus: 'expanding' }, '20m'))],
    ['a scrape that nothing selects', one('VMPodScrape')],
    ['an applied data source', one('GrafanaDatasource', status({ hash: 'a' }))],
    ['a connected Keycloak', one('ClusterKeycloak', status({ connected: true }))],
    ['a Keycloak group', one('KeycloakRealmGroup', status({ value: 'OK' }))],
    ['a suspended Kustomization', one('Kustomization', { spec: { suspend: true } }, notReady('9d', 'BuildFailed'))],
  ])('are quiet about %s', (_, objects) => {
    expect(findings(objects)).toEqual([]);
  });

  it.each([
    ['critical mariadb', 'takes no writes', one('MariaDB', notReady('6m', 'SwitchPrimary'))],
    ['warning mariadb', 'no space', one('MariaDB', notReady('6m', 'ScaleOutError', 'no space'))],
    [
      'warning mariadb',
      'SQL thread of x-1 has error 1062',
      one('MariaDB', is('Ready', 'True'), replica({ lastSQLErrno: 1062 })),
    ],
    ['warning mariadb', 'has written no status', one('MariaDB')],
    ['warning mariadb-account', 'denied', one('Grant', OF_X, notReady('1h', 'Failed', 'denied'))],
    ['warning mariadb-backup', 'has failed', one('Backup.k8s', OF_X, is('Complete', 'True', '1m', 'JobFailed'))],
    [
      'warning mariadb-backup',
      'has failed',
      one('Backup.k8s', is('Complete', 'False', '1h', 'CronJobScheduled', 'Failed')),
    ],
    [
      'critical mongodb',
      'has no primary',
      one('PerconaServerMongoDB', status({ state: 'error', message: 'ReplicaSetNoPrimary' }, '1s')),
    ],
    [
      'info mongodb',
      'conflict',
      one('PerconaServerMongoDB', status({ state: 'error', message: 'conflict' }, '1m'), is('error', 'True', '9d')),
    ],
    [
      'warning mongodb',
      '2 of 3 members',
      one('PerconaServerMongoDB', status({ state: 'initializing', ready: 2, size: 3 }, '1h')),
    ],
    ['warning mongodb-backup', 'no bucket', one(MONGO_BACKUP, OF_X, status({ state: 'error', error: 'no bucket' }))],
    ['warning mongodb-backup', 'has not ended', one('PerconaServerMongoDBRestore', status({ state: 'running' }))],
    [
      'warning clickhouse',
      'aborted: newest',
      one('ClickHouseKeeperInstallation', status({ status: 'Aborted', errors: ['newest', 'old'] }, '1s')),
    ],
    [
      'warning clickhouse',
      '1 of 2 hosts',
      one('ClickHouseInstallation', status({ status: 'InProgress', hosts: 2, hostsCompleted: 1 }, '2h')),
    ],
    ['warning kafka', 'Timeout', one('Kafka', is('NotReady', 'True', '1h', 'TimeoutException'))],
    ['warning kafka-topic', 'Decreasing', one('KafkaTopic', notReady('1h', 'NotSupported', 'Decreasing partitions'))],
    ['critical rabbitmq', 'serves no client', one('RabbitmqCluster', is('ClusterAvailable', 'False', '6m'))],
    [
      'warning rabbitmq',
      'takes no change',
      one(
        'RabbitmqCluster',
        { metadata: { generation: 2 } },
        status({ observedGeneration: 1 }),
        is('ReconcileSuccess', 'False'),
      ),
    ],
    ['warning rabbitmq-account', '401', one('Vhost', notReady('1h', 'FailedCreateOrUpdate', '401'))],
    ['critical redis', 'has no master', redis(['slave'], ['slave'])],
    ['critical redis', 'its master rfr-x-0 is not Ready', redis(['master', unready('6m')], ['slave'])],
    ['info redis', 'has no master', redis(['master', unready('20s')], ['slave'])],
    ['critical redis', 'has 2 masters', redis(['master'], ['master'])],
    [
      'critical foundationdb',
      'log-1 (MissingProcesses)',
      one(
        'FoundationDBCluster',
        status(
          {
            configured: true,
            health: {},
            processGroups: [
              {
                processGroupID: 'log-1',
                processGroupConditions: [{ type: 'MissingProcesses', timestamp: parseTime(ago('1h')) / 1000 }],
              },
            ],
          },
          '1s',
        ),
      ),
    ],
    [
      'warning foundationdb',
      'not fully replicated',
      one('FoundationDBCluster', status({ health: { available: true } }, '2h')),
    ],
    [
      'warning foundationdb',
      'needsBounce',
      one('FoundationDBCluster', status({ ...AVAILABLE, generations: { needsBounce: 1 } }, '2h')),
    ],
    ['critical opensearch', 'lost primary shards', one('OpenSearchCluster', status({ health: 'red' }, '1h'))],
    ['warning opensearch', 'yellow', one('OpenSearchCluster', status({ health: 'yellow', availableNodes: 3 }, '3h'))],
    ['warning victoria', 'no secret', one('VLCluster', status({ updateStatus: 'failed', reason: 'no secret' }))],
    ['warning victoria-setting', 'bad expr', one('VMRule', status({ updateStatus: 'failed', reason: 'bad expr' }))],
    ['warning grafana', 'stage ingress is failed', one('Grafana', status({ stage: 'ingress', stageStatus: 'failed' }))],
    ['warning grafana-content', 'no Grafana matches', one('GrafanaDatasource', status({ NoMatchingInstances: true }))],
    [
      'warning grafana-content',
      'ApplyFailed',
      one('GrafanaDashboard', is('DashboardSynchronized', 'False', '1h', 'ApplyFailed')),
    ],
    ['warning keycloak', 'never logged in', one('ClusterKeycloak')],
    ['warning keycloak-setting', '409', one('KeycloakClient', status({ value: '409 Conflict' }))],
    ['warning kustomization', 'BuildFailed', one('Kustomization', notReady('2m', 'BuildFailed'))],
  ])('give a %s finding that says "%s"', (verdict, words, objects) => {
    const found = findings(objects);
    expect(found.map(({ severity, check }) => `${severity} ${check}`)).toEqual([`${verdict}-unhealthy`]);
    expect(said(found[0])).toContain(words);
  });

  it.each([
    ['MariaDB', one('MariaDB', notReady('1h', 'Failed')), one('User.k8s', OF_X, notReady('1h', 'Failed'))],
    [
      'Kafka',
      one('Kafka', is('NotReady', 'True')),
      one('KafkaTopic', labels({ 'strimzi.io/cluster': 'x' }), notReady('1h', 'KafkaError')),
    ],
    [
      'RabbitmqCluster',
      one('RabbitmqCluster', is('ClusterAvailable', 'False')),
      one('Permission', { spec: { rabbitmqClusterReference: { name: 'x' } } }, notReady('1h', 'Failed')),
    ],
    [
      'Grafana',
      one('Grafana', status({ stageStatus: 'failed' })),
      one('GrafanaDatasource', status({ lastMessage: 'refused' })),
    ],
    [
      'ClusterKeycloak',
      one('ClusterKeycloak', status({ connected: false })),
      [
        one('ClusterKeycloakRealm', { spec: { clusterKeycloakRef: 'x' } }, status({ value: 'OK' })),
        one(
          'KeycloakClient',
          { spec: { realmRef: { kind: 'ClusterKeycloakRealm', name: 'x' } } },
          status({ value: 'EOF' }),
        ),
      ],
    ],
  ])('make the parts of a failing %s its symptoms', (kind, parent, parts) => {
    const { incidents } = reportOf([parent, parts].flat(), { checks });
    expect(incidents).toHaveLength(1);
    expect(incidents[0].roots).toEqual([expect.stringContaining(`:${kind}.`)]);
    expect(incidents[0].findings).toHaveLength(2);
  });

  it('start another pass over ClickHouse only once a person has seen to the cause', () => {
    const [finding] = findings(one('ClickHouseInstallation', status({ status: 'Aborted' })));
    expect(finding.remediation[0]).toMatchObject({ risk: 'disruptive', onlyIf: expect.stringContaining('repaired') });
    expect(commandsOf(finding)[0]).toContain('"taskID"');
  });

  it.each([
    ['Cluster Scale down not supported; tried to scale cluster from 3 nodes to 1 nodes', '{"replicas":3}'],
    ['shrinking persistent volumes is not supported', '{"size":"20Gi"}'],
  ])('put back the application\'s value after RabbitMQ\'s "%s"', (message, values) => {
    const app = applicationRelease('tenant-a/rabbitmq-x', 'RabbitMQ', 'x');
    const claim = object(PersistentVolumeClaim, 'tenant-a/persistence-x-server-0', {
      spec: { resources: { requests: { storage: '20Gi' } } },
    });
    const cluster = one('RabbitmqCluster', is('ReconcileSuccess', 'False', '1h', 'Refused', message));
    expect(findings([app, claim, patched(cluster, renderedBy(app))])[0].remediation[0]).toMatchObject({
      risk: 'disruptive',
      command: `kubectl -n tenant-a patch rabbitmqs.apps.cozystack.io x --type=merge -p '{"spec":${values}}'`,
    });
    expect(findings([claim, cluster])[0].remediation[0].effect).toBe('manual');
  });

  it("cancel MariaDB's switchover only while the old primary is Ready", () => {
    const server = one(
      'MariaDB',
      notReady('1h', 'SwitchPrimary'),
      status({ currentPrimary: 'x-1', currentPrimaryPodIndex: 1 }),
    );
    const firstStep = (...patches) => findings([server, pod('tenant-a/x-1', ...patches)])[0].remediation[0];
    expect(firstStep()).toMatchObject({ command: expect.stringContaining('"podIndex":1'), onlyIf: expect.any(String) });
    expect(firstStep(unready('1h')).effect).toBe('read');
  });

  it('keep no part of a status that copies the spec or quotes a statement', () => {
    const copy = { users: { admin: 'hunter2' } };
    const objects = [
      one('ClickHouseInstallation', status({ normalizedCompleted: copy })),
      one('VMAgent', status({ lastAppliedSpec: copy })),
      one('MariaDB', replica({ lastSQLError: "CREATE USER a IDENTIFIED BY 'hunter2'" })),
    ];
    expect(JSON.stringify(snapshotOf(objects, { checks }).objects)).not.toContain('hunter2');
  });
});
