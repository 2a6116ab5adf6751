import { expect, it } from 'vitest';
import { awaitRecovery } from '../../src/app/verify.js';
import { compareReports } from '../../src/diagnosis/compare.js';
import { finding, incident, report, reportWith } from '../support/builders/report.js';

const cause = finding('node-down', 'n1');
const symptom = finding('release-loop', 'tenant-a/db', { causes: [cause] });
const before = report([incident([cause, symptom])]);
const HEALTHY = { ...report([]), checks: before.checks };

async function stillOpen(after) {
  const session = { read: async () => after, diagnose: (seen) => ({ report: seen }), follow() {} };
  return [...(await awaitRecovery(session, before.incidents, 1)).values()];
}

it("calls an incident gone whatever another tenant's does", async () => {
  expect(await stillOpen(reportWith(finding('release-loop', 'tenant-b/web')))).toEqual([]);
});

it('follows a symptom that has outlived its cause', async () => {
  expect(await stillOpen(reportWith({ ...symptom, causedBy: [] }))).toEqual([symptom.summary]);
});

it('calls nothing gone that could not be seen', async () => {
  const blind = { ...HEALTHY, notChecked: [{ check: 'node-down', reason: 'cannot list nodes' }] };
  const deaf = { ...HEALTHY, unheard: ['node-down'] };
  expect(await stillOpen(blind)).toEqual([expect.stringContaining('cannot list nodes')]);
  expect(await stillOpen(deaf)).toEqual([expect.stringContaining('metrics could not be read')]);
  expect(compareReports(before, deaf)).toMatchObject({ resolved: [symptom], unchecked: [cause] });
});
