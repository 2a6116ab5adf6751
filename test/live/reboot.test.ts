import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { lookerFor } from '../../src/app/looks.js';
import { canReboot, rebootRequest } from '../../src/app/questions.js';
import { Session } from '../../src/app/session.js';
import { planFor } from '../../src/diagnosis/diagnose.js';
import { rebootQuestion } from '../../src/diagnosis/views/node-reboot.js';
import { formatTime } from '../../src/support/time.js';
import { unready } from '../support/builders/cluster.js';
import { condition, conditions, NOW, object, patched } from '../support/builders/object.js';
import { CORDONED } from '../support/builders/services.js';
import { BIN, ROOT, scratch, start } from '../support/cli.js';
import { addressOf, drbd, NODES, pagesOf, raft, threeNodes } from '../support/three-nodes.js';
import { clusterEnv, doctor, kubeconfig, load, loadOnly, serve } from './support/cluster.js';

const until = (holds: () => unknown) => vi.waitUntil(holds, { timeout: 120_000, interval: 200 });
const ask = (node: string, options = {}) => canReboot(node, { kubeconfig: kubeconfig(), now: NOW, ...options });
const RESYNC = drbd({ 'node-3': { disk: 'Inconsistent' } });

describe('a user who lacks one right', () => {
  const kinds = new Set(planFor(rebootQuestion('node-1')).requests.map(({ kind }) => kind));
  const rights = [...kinds].map(({ apiVersion, plural }) => [/^(.*)\//.exec(apiVersion)?.[1] ?? '', plural]);
  rights.push(['', 'pods/proxy']);
  const rbac = (kind: string) => ({ apiVersion: 'rbac.authorization.k8s.io/v1', kind });
  const user = (name: string, granted: string[][]) => [
    object(rbac('ClusterRole'), name, {
      rules: granted.map(([group, resource]) => ({
        apiGroups: [group],
        resources: [resource],
        verbs: ['get', 'list'],
      })),
    }),
    object(rbac('ClusterRoleBinding'), name, {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
      subjects: [{ apiGroup: 'rbac.authorization.k8s.io', kind: 'User', name }],
    }),
  ];

  beforeAll(async () => {
    const lacking = rights.flatMap((right, index) =>
      user(
        `lacks-${index}`,
        rights.filter((other) => other !== right),
      ),
    );
    await loadOnly([...threeNodes(), ...lacking, ...user('has-all', rights)]);
    serve(pagesOf());
    await until(async () => (await ask('node-1', { as: 'has-all' }).catch(() => undefined))?.answer === 'yes');
  });

  it.each(rights.map((right, index) => [right.join(' '), `lacks-${index}`]))(
    'gets no yes without %s',
    async (_, as) => {
      serve(pagesOf());
      expect((await ask('node-1', { as })).answer).toBe('cannot tell');
      serve(pagesOf(RESYNC));
      expect((await ask('node-1', { as })).answer).not.toBe('yes');
    },
  );
});

describe('--wait', () => {
  it('ends with the last answer when the time is up', async () => {
    await loadOnly(threeNodes());
    serve(pagesOf(RESYNC));
    const result = await doctor(['node', 'node-1', '--can-reboot', '--wait', '0s', '--now', formatTime(NOW)]);
    expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining('No, node node-1 cannot reboot now') });
  });

  it('trusts nothing from an earlier look', async () => {
    await loadOnly(threeNodes({ 'etcd-2': unready('1m') }));
    serve(pagesOf());
    const session = await Session.open({ kubeconfig: kubeconfig(), now: NOW }, rebootRequest('node-1', {}));
    const looker = lookerFor(session, 3_600_000);
    onTestFinished(() => looker.close());
    const look = async () => (await looker.look(new AbortController().signal)).report.canReboot.reasons[0];
    expect(await look()).toContain('etcd-2 is not Ready');
    serve(pagesOf(RESYNC));
    await load(threeNodes());
    expect(await look()).toContain('resyncing');
  });

  /** Starts the script of docs/nodes.md. No controller runs, so its drain only cordons, and talosctl waits to be let go. */
  function startUpgrade() {
    const folder = scratch();
    const [, script] = /```bash\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/nodes.md'), 'utf8'));
    const programs = {
      cozy: `exec '${process.execPath}' '${BIN}' "$@" --interval 500ms --now ${formatTime(NOW)}`,
      kubectl: `[ "$1" = drain ] && set -- cordon "$2"\nPATH='${clusterEnv.PATH}' exec kubectl "$@"`,
      talosctl: 'echo "$3" >> upgraded\nuntil [ -e "back-$3" ]; do sleep 0.2; done',
    };
    for (const [name, body] of Object.entries(programs))
      writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    const env = { ...clusterEnv, PATH: `${folder}:${clusterEnv.PATH}` };
    // timeout passes a signal on to all that the script has started.
    const run = start('timeout', ['600', 'bash', '-c', script, 'upgrade', 'example.org/talos:v1'], {
      env,
      cwd: folder,
    });
    onTestFinished(() => void run.child.kill());
    const log = join(folder, 'upgraded');
    return {
      ...run,
      upgraded: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
      letGo: (node: string) => writeFileSync(join(folder, `back-${addressOf(node)}`), ''),
    };
  }

  /** What is amiss when a node has just come back, in the order in which it mends. */
  function aftermathOf(node: string) {
    const index = NODES.indexOf(node);
    const down = (...names: string[]) => Object.fromEntries(names.map((name) => [name, unready('3m')]));
    const connected = NODES.map((one) => Number(one !== node));
    return [
      { check: 'reboot-control-plane', objects: down(`kube-apiserver-${node}`) },
      { check: 'reboot-ovn-quorum', plunger: raft(connected) },
      { check: 'reboot-etcd-quorum', objects: down(`etcd-${index}`) },
      { check: 'reboot-members', objects: down(`rabbitmq-${index}`) },
      { check: 'reboot-other-node', objects: { [node]: conditions(condition('Ready', 'True', '5s')) } },
      { check: 'reboot-replicas', satellites: drbd({ [node]: 'down' }) },
      { check: 'reboot-replicas', satellites: drbd({ [node]: { disk: 'Inconsistent' } }) },
    ];
  }

  async function enact(amiss, more = {}) {
    const changes = patched({}, ...amiss.map(({ objects = {} }) => objects), more);
    await load(threeNodes(changes).filter(({ kind }) => /^(Node|Pod)$/.test(kind)));
    serve(pagesOf(amiss.find((one) => one.satellites)?.satellites, amiss.find((one) => one.plunger)?.plunger));
  }

  it('holds a rolling upgrade until the previous node has caught up in every way', { timeout: 600_000 }, async () => {
    await loadOnly(threeNodes());
    serve(pagesOf());
    const { upgraded, letGo, output, finished } = startUpgrade();
    for (const [index, next] of NODES.slice(1).entries()) {
      const [node, done] = [NODES[index], NODES.slice(0, index + 1).map(addressOf)];
      await until(() => upgraded().length > index);
      const amiss = aftermathOf(node);
      await enact(amiss, { [node]: CORDONED });
      letGo(node);
      await until(() => output.stderr.includes(`No, node ${next} cannot reboot now`));
      while (amiss.length > 0) {
        const { answer, report } = await ask(next);
        const checks = new Set(report.findings.flatMap(({ check, severity }) => (severity === 'info' ? [] : check)));
        expect([answer, checks]).toEqual(['no', new Set(amiss.map(({ check }) => check))]);
        if (amiss.length === 1) await until(() => output.stderr.includes(`resyncing to ${node}`));
        expect(upgraded()).toEqual(done);
        amiss.shift();
        await enact(amiss);
      }
    }
    letGo('node-3');
    expect((await finished).status).toBe(0);
    expect(upgraded()).toEqual(NODES.map(addressOf));
  });
});
