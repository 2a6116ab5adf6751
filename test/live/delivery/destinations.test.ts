import { expect, onTestFinished, test, vi } from 'vitest';
import { Alertmanager } from '../../../src/delivery/destinations/alertmanager.js';
import { Endpoint } from '../../../src/delivery/destinations/endpoint.js';
import { DAY, HOUR, SECOND } from '../../../src/support/time.js';
import { cozy, dumpFile, scratch } from '../../support/cli.js';
import { receiver } from '../../support/receiver.js';
import { doctor } from '../../support/scheduled.js';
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
  for (const url of replicas) {
    const names = (await firing(url)).map(
      ({ labels, fingerprint }) => fingerprint === alert.fingerprint || labels.alertname,
    );
    expect(new Set(names)).toEqual(new Set([true, 'CozyDoctorBlind']));
  }

  expect(await report(HEALTHY, ...flags)).toBe(0);
  for (const url of replicas) expect(await firing(url)).toEqual([]);
  const pages = () => pager.accepted.filter(({ commonLabels }) => commonLabels.alertname === 'CozyDoctorIncident');
  await until('the all-clear', () => pages().length > 1);
  expect(pages().map(({ status }) => status)).toEqual(['firing', 'resolved']);
});

test.each([3 * SECOND, HOUR, -HOUR])(
  "with the doctor's clock %i ms ahead, an alert fires and ends at once",
  async (ahead) => {
    const url = await alertmanager((await receiver()).url);
    const { run } = await doctor();
    const realNow = Date.now;
    const clock = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + ahead);
    onTestFinished(() => clock.mockRestore());
    const counts = [];
    for (const sketch of [{ a: 'critical loop web' }, {}]) {
      await run(sketch, { destinations: [new Alertmanager([new Endpoint(url, 'test')], DAY)] });
      counts.push(JSON.parse((await send(`${url}/api/v2/alerts`)).text).length);
    }
    expect(counts).toEqual([1, 0]);
  },
);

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
