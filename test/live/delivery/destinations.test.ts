import { expect, test } from 'vitest';
import { cozy, dumpFile, scratch } from '../../support/cli.js';
import { receiver } from '../../support/receiver.js';
import { send, until } from '../support/http.js';
import { alertmanager, FAULTY, HEALTHY, promtool, pushgateway } from './programs.js';

/** Without objects, the source cannot be read. */
async function report(objects, ...flags) {
  const from = objects ? dumpFile(objects) : `${scratch()}/none.yaml`;
  const source = ['--from', from, '--assume-complete', '--check', 'release-suspended', '--now', '2020-01-01T00:00:00Z'];
  return (await cozy(['doctor', 'report', ...source, ...flags])).status;
}

test('every Alertmanager replica holds one alert between runs, and notifies of its start and its end', async () => {
  const [pager, other] = [await receiver(), await receiver()];
  const replicas = [await alertmanager(pager.url), await alertmanager(other.url)];
  const flags = ['--dir', scratch(), '--cluster-name', 'prod', ...replicas.flatMap((url) => ['--alertmanager', url])];
  const firing = async (url) => JSON.parse((await send(`${url}/api/v2/alerts`)).text);

  expect(await report(FAULTY, ...flags)).toBe(0);
  const [alert] = await firing(replicas[0]);
  expect(alert.labels).toMatchObject({ alertname: 'CozyDoctorIncident', cluster: 'prod', severity: 'warning' });
  expect(alert.annotations.remediation).toContain('kubectl -n tenant-a patch helmrelease web');
  expect(Date.parse(alert.endsAt)).toBeGreaterThan(Date.now() + 3600_000);
  await until('the page', () => pager.accepted.length > 0);

  expect([await report(FAULTY, ...flags), await report(undefined, ...flags)]).toEqual([0, 2]);
  for (const url of replicas) expect(await firing(url)).toMatchObject([{ fingerprint: alert.fingerprint }]);

  expect(await report(HEALTHY, ...flags)).toBe(0);
  for (const url of replicas) expect(await firing(url)).toEqual([]);
  await until('the all-clear', () => pager.accepted.length > 1);
  expect(pager.accepted.map(({ status }) => status)).toEqual(['firing', 'resolved']);
});

test('a Pushgateway keeps clusters apart, and the last success through a failed run', async () => {
  const url = await pushgateway();
  const push = (objects, cluster) => report(objects, '--pushgateway', url, '--cluster-name', cluster);
  const scrape = async () =>
    (await send(`${url}/metrics`)).text.split('\n').filter((line) => line.includes('cozy_doctor_'));
  const valueOf = async (name, ...labels) =>
    Number(
      (await scrape())
        .find((line) => [`cozy_doctor_${name}{`, ...labels].every((part) => line.includes(part)))
        ?.split(' ')
        .at(-1),
    );

  expect([await push(FAULTY, 'prod'), await push(HEALTHY, 'arn:eu/"b" é')]).toEqual([0, 0]);
  expect(await valueOf('incidents', 'cluster="prod"', '"warning"')).toBe(1);
  expect(await valueOf('incidents', 'cluster="arn:eu/\\"b\\" é"', '"warning"')).toBe(0);
  const lastSuccess = await valueOf('last_success_timestamp_seconds', '"prod"');
  expect(lastSuccess).toBeGreaterThan(Date.now() / 1000 - 3600);
  expect(await promtool(['check', 'metrics'], `${(await scrape()).join('\n')}\n`)).toMatchObject({
    status: 0,
    stderr: '',
  });

  await until('the next second', () => Date.now() / 1000 > lastSuccess + 1);
  expect(await push(undefined, 'prod')).toBe(2);
  expect(await valueOf('last_run_successful', '"prod"')).toBe(0);
  expect(await valueOf('last_success_timestamp_seconds', '"prod"')).toBe(lastSuccess);
  expect(await valueOf('incidents', '"prod"', '"warning"')).toBe(1);
});
