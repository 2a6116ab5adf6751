import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load as parseYaml, loadAll } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CHECKS } from '../../../src/checks/index.js';
import { planFor } from '../../../src/diagnosis/diagnose.js';
import { cozy, ROOT, scratchFile } from '../../support/cli.js';
import { receiver } from '../../support/receiver.js';
import { doctorJson, helm, kubeconfig, kubectl, load, loadOnly, reset, shell } from '../support/cluster.js';
import { CHART, FAULTY, HEALTHY } from './programs.js';

const HERE = ['-n', 'watch'];
const ACCOUNT = '--as=system:serviceaccount:watch:cozy-doctor';

async function must(running) {
  const { status, stdout, stderr } = await running;
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

const get = async (...what) => JSON.parse(await must(kubectl([...HERE, 'get', ...what, '-o', 'json'])));
const podOf = async () => (await get('cronjob/cozy-doctor')).spec.jobTemplate.spec.template;
const install = (values = {}) => {
  const file = scratchFile('values.json', JSON.stringify({ image: { repository: 'doctor' }, ...values }));
  return must(helm([...HERE, 'upgrade', '--install', 'cozy-doctor', CHART, '-f', file]));
};

/** Does what the kubelet would: the container's arguments, variables and config file, with its account's token. */
async function runJob(secret = {}) {
  const { serviceAccountName, containers, volumes = [] } = (await podOf()).spec;
  const [{ args, env = [], volumeMounts = [] }] = containers;
  const token = await must(kubectl([...HERE, 'create', 'token', serviceAccountName]));
  const files = {};
  for (const { name, mountPath } of volumeMounts) {
    const { data } = await get('configmap', volumes.find((volume) => volume.name === name).configMap.name);
    for (const key in data) files[`${mountPath}/${key}`] = scratchFile(key, data[key]);
  }
  const variables = env.map(({ name, value, valueFrom }) => [name, value ?? secret[valueFrom.secretKeyRef.key]]);
  const result = await cozy(
    args.map((arg) => files[arg] ?? arg),
    { env: { ...Object.fromEntries(variables), KUBECONFIG: kubeconfig({ user: { token: token.trim() } }) } },
  );
  expect(result.status, result.stderr).toBe(0);
  return { ...result, report: JSON.parse((await get('configmap/cozy-doctor-report')).data['report.json']) };
}

async function startWith(objects, values?) {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await loadOnly([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'watch', labels }, status: { phase: 'Active' } },
    ...objects,
  ]);
  return install(values);
}

beforeAll(reset);
afterAll(reset);

test("the CronJob's own arguments and account give the admin's diagnosis", async () => {
  const notes = await startWith(FAULTY);
  const { report } = await runJob();
  const admins = (await doctorJson(['--now', report.generatedAt])).report;
  expect(report.findings).not.toEqual([]);
  expect(report.notChecked).toEqual([]);
  // Commands name the kubeconfig that each run was given.
  const diagnosis = ({ findings, incidents, counts }) =>
    JSON.parse(JSON.stringify([findings, incidents, counts]).replace(/ --kubeconfig[ =][^\s"]+/g, ''));
  expect(diagnosis(report)).toEqual(diagnosis(admins));
  expect(await must(shell(/kubectl .* get configmap .*/.exec(notes)[0]))).toContain('tenant-a/web');
});

test('the account may read all that is declared, no Secret, and write only its report', async () => {
  await startWith([]);
  const may = async (...what) => (await kubectl(['auth', 'can-i', ACCOUNT, ...what])).stdout.startsWith('yes');
  const reviews = planFor({ checks: CHECKS }).requests.map(({ kind, namespace, name }) => ({
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectAccessReview',
    spec: { resourceAttributes: { verb: 'list', group: kind.group, resource: kind.plural, namespace, name } },
  }));
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: reviews });
  const answers = await must(
    kubectl(['create', ACCOUNT, '--validate=false', '-f', '-', '-o', 'jsonpath={.status.allowed} '], { input }),
  );
  expect(answers.trim().split(' ')).toEqual(reviews.map(() => 'true'));
  expect(await may('update', 'configmap/cozy-doctor-report', ...HERE)).toBe(true);
  for (const what of [
    'get secrets',
    'list secrets',
    'list configmaps',
    'get configmap/other',
    'create configmaps',
    'update configmap/cozy-doctor',
    'delete pods',
  ]) {
    expect([what, await may(...what.split(' '), ...HERE)]).toEqual([what, false]);
  }
});

test('fault, no change, fix are exactly two messages, across a helm upgrade and a rollback', async () => {
  const hook = await receiver();
  const values = { clusterName: 'prod', destinations: { existingSecret: 'urls', webhookFormat: 'slack' } };
  await startWith(FAULTY, values);
  await runJob({ webhook: hook.url });
  await install({ ...values, schedule: '*/5 * * * *' });
  await must(helm([...HERE, 'rollback', 'cozy-doctor']));
  await runJob({ webhook: hook.url });
  await load(HEALTHY);
  await runJob({ webhook: hook.url });
  expect(hook.accepted.map(({ text }) => text.split('\n')[0])).toEqual([
    '*cozy doctor* on `prod`: 1 new',
    '*cozy doctor* on `prod`: 1 resolved',
  ]);
});

test('the context value is in every command', async () => {
  const hook = await receiver();
  const notes = await startWith(FAULTY, { context: 'admin@eu', destinations: { existingSecret: 'urls' } });
  await runJob({ webhook: hook.url });
  const commands = `${notes}\n${hook.accepted[0].text}`
    .split('\n')
    .filter((line) => /kubectl|doctor (show|fix)/.test(line));
  expect(commands.length).toBeGreaterThan(4);
  for (const command of commands) expect(command).toMatch(/--context '?admin@eu/);
});

test("the notes exempt the namespace from Cozystack's pod webhooks", async () => {
  const notes = await startWith([]);
  await must(shell(/kubectl label .*/.exec(notes)[0]));
  expect((await get('namespace/watch')).metadata.labels).toMatchObject({ 'cozystack.io/system': 'true' });
  expect(await install()).not.toContain('WARNING');
});

test("the Cozystack package names this chart, and its values reach each of Alertmanager's replicas", async () => {
  const [repository, source, installed] = loadAll(readFileSync(join(ROOT, 'deploy/cozystack/package.yaml'), 'utf8'));
  const chart = parseYaml(readFileSync(join(CHART, 'Chart.yaml'), 'utf8'));
  const [{ name, path }] = source.spec.variants[0].components;
  expect([repository.spec.ref.tag, path, installed.metadata.name]).toEqual([
    chart.version,
    chart.name,
    source.metadata.name,
  ]);
  const { values } = installed.spec.components[name];
  const objects = loadAll(
    await must(helm(['template', name, CHART, '-f', scratchFile('values.json', JSON.stringify(values))])),
  );
  const { args } = objects.find(({ kind }) => kind === 'CronJob').spec.jobTemplate.spec.template.spec.containers[0];
  expect(args.filter((_, at) => args[at - 1] === '--alertmanager')).toEqual(values.destinations.alertmanager);
});

test('the config value reaches the run, and the pod is admitted as restricted', async () => {
  await startWith(FAULTY, {
    config: { ignore: [{ check: 'release-suspended', reason: 'Migration' }] },
    extraEnv: [{ name: 'NO_PROXY', value: '.svc' }],
    extraArgs: ['--resolve-after', '30m'],
    tolerations: [{ operator: 'Exists' }],
  });
  expect((await runJob()).report.ignored).toMatchObject([{ reason: 'Migration' }]);
  const { spec } = await podOf();
  const create = (podSpec) =>
    kubectl([...HERE, 'create', '--dry-run=server', '-f', '-'], {
      input: JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'run' }, spec: podSpec }),
    });
  await must(create(spec));
  expect((await create({ ...spec, securityContext: {} })).stderr).toContain('violates PodSecurity');
  expect(spec).toMatchObject({
    tolerations: [{ operator: 'Exists' }],
    containers: [{ securityContext: { readOnlyRootFilesystem: true } }],
  });
});

test.each([
  ['clusterName=prod', 'repository'],
  ['image.repository=x,shedule=daily', 'shedule'],
  ['image.repository=x,destinations.webhookFormat=teams', 'webhookFormat'],
])('the schema refuses %s', async (values, named) => {
  expect(await helm(['template', CHART, '--set', values])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(named),
  });
});

test("the chart lints, and has the package's version", async () => {
  await must(helm(['lint', '--strict', CHART, '--set', 'image.repository=x']));
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  expect(parseYaml(readFileSync(join(CHART, 'Chart.yaml'), 'utf8'))).toMatchObject({ version, appVersion: version });
});
