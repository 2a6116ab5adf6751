import { loadAll } from 'js-yaml';
import { beforeAll, expect, test } from 'vitest';
import { cozy, dumpFile, scratchFile } from '../../support/cli.js';
import { receiver } from '../../support/receiver.js';
import { helm } from '../support/cluster.js';
import { CHART, FAULTY, promtool } from './programs.js';

let rules;
let queries;

beforeAll(async () => {
  const values = 'image.repository=x,clusterName=prod,monitoring.rules.enabled=true,monitoring.dashboard.enabled=true';
  const objects = loadAll((await helm(['template', 'doctor', CHART, '--set', values])).stdout);
  const specOf = (kind) => objects.find((object) => object.kind === kind).spec;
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

test.each([
  [
    'a live doctor on a healthy cluster',
    { ...ALIVE, 'cozy_doctor_incidents{cluster="prod",severity="info"}': '1x120' },
    [],
  ],
  ['a dead doctor', { [SUCCESS]: '0x120' }, ['CozyDoctorNotSucceeding']],
  ["only another cluster's doctor", { [SUCCESS.replace('prod', 'other')]: '0+60x120' }, ['CozyDoctorAbsent']],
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
])('the rules on %s', async (_, series, alerts) => {
  const firing = {
    expr: 'count by (alertname) (ALERTS{alertstate="firing", cluster="prod", severity=~"warning|critical"})',
    eval_time: '90m',
    exp_samples: alerts.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
  };
  const input = Object.entries(series).map(([name, values]) => ({ series: name, values }));
  const suite = {
    rule_files: [fileOf(rules)],
    tests: [{ interval: '1m', input_series: input, promql_expr_test: [firing] }],
  };
  expect(await promtool(['test', 'rules', fileOf(suite)])).toMatchObject({ status: 0, stderr: '' });
});
