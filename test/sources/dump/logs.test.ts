import { expect, it } from 'vitest';
import { CHECKS } from '../../../src/checks/index.js';
import { planFor } from '../../../src/diagnosis/diagnose.js';
import { openDump } from '../../../src/sources/dump/index.js';
import { Tail } from '../../../src/sources/log-tail.js';
import { pod } from '../../support/builders/workloads.js';
import { scratchFile } from '../../support/cli.js';
import { folderOf, inFolder, jsonOf, listOf, tgzOf, yamlOf, zipOf } from '../../support/dumps.js';

const POD = pod('a/web.1');
const PODS = jsonOf(listOf([POD]));
const RUNS = [false, true].map((previous) => ({ namespace: 'a', pod: 'web.1', container: 'main', previous }));

async function logsIn(path: string, targets = RUNS) {
  const dump = openDump({ paths: [path] });
  await dump.read(planFor({ checks: CHECKS }));
  const [logs] = await dump.evidence().logs([{ of: 'container', targets, fault: '' }]);
  return logs.map(({ text }) => text);
}

const marked = (container: string, text: string) =>
  `==== START logs for container ${container} of pod a/web.1 ====\n${text}==== END logs for container ${container} of pod a/web.1 ====\n`;

it.each([
  ['a folder', { 'pods.json': PODS }, 'logs/a/web.1/main.log', 'logs/a/web.1/main.previous.log'],
  [
    'cozyreport',
    { 'cozystack/image.txt': '', 'kubernetes/pods/a/web.1/pod.yaml': yamlOf(POD) },
    'kubernetes/pods/a/web.1/logs-main.txt',
    'kubernetes/pods/a/web.1/logs-main-previous.txt',
  ],
  [
    'crust-gather',
    { 'collected.timestamp': '', 'namespaces/a/v1/pod/web.1.yaml': yamlOf(POD) },
    'namespaces/a/v1/pod/web.1/main/current.log',
    'namespaces/a/v1/pod/web.1/main/previous.log',
  ],
  [
    'troubleshoot.sh',
    { 'cluster-resources/pods/a.json': PODS },
    'cluster-resources/pods/logs/a/web.1/main.log',
    'cluster-resources/pods/logs/a/web.1/main-previous.log',
  ],
])('finds both runs in %s, packed or not', async (_, objects, current, previous) => {
  const files = inFolder('dump', { ...objects, [current]: 'now\n', [previous]: 'before\n' });
  for (const path of [folderOf(files), scratchFile('tgz', await tgzOf(files)), scratchFile('zip', zipOf(files))])
    expect(await logsIn(path)).toEqual(['now\n', 'before\n']);
});

it("finds a container's part of cluster-info dump, in both forms", async () => {
  const logs = marked('init', 'other\n') + marked('main', '{"kind":"Pod"}\nno line break');
  for (const path of [scratchFile('out', PODS + logs), folderOf({ 'a/pods.json': PODS, 'a/web.1/logs.txt': logs })])
    expect(await logsIn(path)).toEqual(['{"kind":"Pod"}\nno line break']);
});

it("finds a controller in a cozyreport by its Deployment's name", async () => {
  const folder = folderOf({
    'cozystack/image.txt': '',
    'flux/helm-controller.log': 'Found 2 pods, using pod/x\nline\n',
  });
  const controller = { namespace: 'cozy-fluxcd', pod: 'helm-controller', container: '', previous: false };
  expect(await logsIn(folder, [controller])).toEqual(['line\n']);
});

it("tells kubectl's failure to get a log from a log of kubectl's failure", async () => {
  const hook = 'Error from server (Forbidden): helmreleases "db" is forbidden\n';
  const folder = folderOf({
    'pods.json': PODS,
    'logs/a/web.1/main.log': hook,
    'logs/a/web.1/main.previous.log':
      'Error from server (BadRequest): previous terminated container "main" not found\n',
  });
  expect(await logsIn(folder)).toEqual([hook, '']);
});

it("never opens a VM's console", async () => {
  const folder = folderOf({ 'pods.json': PODS, 'logs/a/web.1/guest-console-log.log': 'login:\n' });
  expect(await logsIn(folder, [{ ...RUNS[0], container: 'guest-console-log' }])).toEqual([]);
});

it.each([
  [{ lines: 2, bytes: 100 }, 'three\nfour\n'],
  [{ lines: 9, bytes: 11 }, 'three\nfour\n'],
  [{ lines: 9, bytes: 10 }, 'four\n'],
  [{ lines: 9, bytes: 3 }, ''],
])('keeps whole lines within %j', (limit, kept) => {
  const tail = new Tail(limit);
  for (const character of 'zero\none\ntwo\nthree\nfour\n') tail.write(Buffer.from(character));
  expect(tail.end()).toBe(kept);
});
