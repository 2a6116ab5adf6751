import { loadAll } from 'js-yaml';
import { beforeAll, expect, test } from 'vitest';
import { cozy, dumpFile, scratchFile } from '../../support/cli.js';
import { receiver } from '../../support/receiver.js';
import { helm } from '../support/cluster.js';
import { CHART, FAULTY, promtool } from './programs.js';

let rules;
let rulesWithoutPushgateway;
let queries;

beforeAll(async () => {
  const values = 'image.repository=x,clusterName=prod,monitoring.rules.enabled=true,monitoring.dashboard.enabled=true';
  const render = async (set) =>
    loadAll((await helm(['template', 'doctor', CHART, '-n', 'watch', '--set', set])).stdout);
  const objects = await render(values);
  const specOf = (kind, among = objects) => among.find((object) => object.kind === kind).spec;
  rulesWithoutPushgateway = specOf('VMRule', await render(`${values},monitoring.rules.pushgateway=false`));
  rules = specOf('VMRule');
  queries = JSON.parse(specOf('GrafanaDashboard').json).panels.flatMap(({ targets }) =>
    targets.map(({ expr }) => expr),
  );
});

const fileOf = (content) => scratchFile('file.yaml', JSON.stringify(content));

test("the rules and the dashboard's queries pass promtool", async () => {
  const panels = { groups: [{ name: 'panels', rules: queries.map((expr, n) => ({ record: `panel_${n}`, expr })) }] };
  const result = await promtool(['check', 'rules', '--lint-fatal', fileOf(rules), fileOf(panels)]);
  expect(result).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('4 rules found') });
});

test('they use only metrics that a run pushes', async () => {
  const gateway = await receiver();
  await cozy(['doctor', 'report', '--from', dumpFile(FAULTY), '--pushgateway', gateway.url]);
  const namesIn = (text) => [...new Set(text.match(/cozy_doctor_\w+/g))];
  const used = namesIn(JSON.stringify([rules, queries]));
  expect(used.length).toBeGreaterThan(3);
  expect(namesIn(gateway.accepted[0])).toEqual(expect.arrayContaining(used));
  expect(await promtool(['check', 'metrics'], gateway.accepted[0])).toMatchObject({ status: 0, stderr: '' });
});

const SUCCESS = 'cozy_doctor_last_success_timestamp_seconds{cluster="prod"}';
const ALIVE = { [SUCCESS]: '0+60x120' };
const CRON_JOB = '{namespace="watch",cronjob="doctor-cozy-doctor"}';
const INSTALLED = { [`kube_cronjob_created${CRON_JOB}`]: '0x120' };
const SUCCEEDED = `kube_cronjob_status_last_successful_time${CRON_JOB}`;

test.each([
  [
    'a live doctor on a healthy cluster',
    { ...ALIVE, 'cozy_doctor_incidents{cluster="prod",severity="info"}': '1x120' },
    [],
  ],
  ['a dead doctor', { [SUCCESS]: '0x120' }, ['CozyDoctorNotSucceeding']],
  ["a tenant's storage, which knows nothing of the doctor", { 'up{job="postgres"}': '1x120' }, []],
  [
    "only another cluster's doctor",
    { ...INSTALLED, [SUCCESS.replace('prod', 'other')]: '0+60x120' },
    ['CozyDoctorAbsent'],
  ],
  [
    'a blind check',
    { ...ALIVE, 'cozy_doctor_check_incomplete{cluster="prod",check="a"}': '1x120' },
    ['CozyDoctorChecksIncomplete'],
  ],
  [
    'an incident',
    { ...ALIVE, 'cozy_doctor_incidents{cluster="prod",severity="critical"}': '2x120' },
    ['CozyDoctorIncidents'],
  ],
])('the rules on %s', (_, series, alerts) => expectFiring(rules, series, alerts));

test.each([
  ['a CronJob that succeeds', { ...INSTALLED, [SUCCEEDED]: '0+60x120' }, []],
  ["a tenant's storage", { 'up{job="postgres"}': '1x120' }, []],
  ['a CronJob that has stopped', { ...INSTALLED, [SUCCEEDED]: '60x120' }, ['CozyDoctorNotSucceeding']],
  ['a CronJob that has never succeeded', INSTALLED, ['CozyDoctorNotSucceeding']],
])('without a Pushgateway, the rules on %s', (_, series, alerts) =>
  expectFiring(rulesWithoutPushgateway, series, alerts),
);

async function expectFiring(groups, series, alerts) {
  const firing = {
    expr: 'count by (alertname) (ALERTS{alertstate="firing", cluster="prod", severity=~"warning|critical"})',
    eval_time: '90m',
    exp_samples: alerts.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
  };
  const input = Object.entries(series).map(([name, values]) => ({ series: name, values }));
  const suite = {
    rule_files: [fileOf(groups)],
    tests: [{ interval: '1m', input_series: input, promql_expr_test: [firing] }],
  };
  expect(await promtool(['test', 'rules', fileOf(suite)])).toMatchObject({ status: 0, stderr: '' });
}
