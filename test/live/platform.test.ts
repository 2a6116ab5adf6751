import { describe, expect, it } from 'vitest';
import {
  apiDeployment,
  apiPod,
  definition,
  generator,
  hashOf,
  NO_CONDITIONS,
  ready,
} from '../support/builders/platform.js';
import { commandsOf } from '../support/diagnose.js';
import { doctorJson, kubectl, loadOnly, shell } from './support/cluster.js';

const NOW = ['--now', '2026-08-28T14:00:00Z'];

describe('the platform on a real API server', () => {
  it.each([2, 6])('forces a rebuild of %i stuck generators as printed, and of no other', async (length) => {
    const stuck = Array.from({ length }, (_, index) =>
      generator(`stuck-${index}`, index === 0 ? NO_CONDITIONS : ready('Unknown', '1h', 'Progressing')),
    );
    await loadOnly([...stuck, generator('fine'), generator('broken', ready('False', '1h', 'BuildFailed'))]);
    const { report } = await doctorJson(['--check', 'artifact-generator-stuck', ...NOW]);
    expect(report.incidents).toHaveLength(1);
    for (const command of commandsOf(report.incidents[0]).slice(0, 2)) {
      expect(await shell(command)).toMatchObject({ status: 0, stderr: '' });
    }

    const { items } = JSON.parse(
      (await kubectl(['-n', 'cozy-system', 'get', 'artifactgenerators', '-o', 'json'])).stdout,
    );
    const [broken, fine, ...forced] = items.map(({ metadata, status }) => ({ ...metadata, ...status.conditions[0] }));
    expect([broken.reason, fine.reason]).toEqual(['BuildFailed', 'Ready']);
    expect(forced).toMatchObject(
      stuck.map(() => ({
        reason: 'SourceWatcherRecoveryForced',
        annotations: { 'reconcile.fluxcd.io/requestedAt': NOW[1] },
      })),
    );
  });

  it('dates an annotation by the managedFields that the server writes', async () => {
    const redis = definition('redis');
    // The server stops tracking writers of an object whose entries it cannot decode.
    Object.assign(redis.metadata.managedFields[0], { apiVersion: redis.apiVersion, fieldsType: 'FieldsV1' });
    await loadOnly([redis, apiDeployment(hashOf([redis])), apiPod('api-1', hashOf([redis]), '3650d')]);
    const later = ['--check', 'config-stale', '--now', new Date(Date.now() + 3_600_000).toISOString()];
    expect((await doctorJson(later)).report.findings).toEqual([]);

    await kubectl(['annotate', 'applicationdefinition', 'redis', 'release.cozystack.io/helm-install-timeout=20m']);
    const { findings } = (await doctorJson(later)).report;
    expect(findings).toMatchObject([{ severity: 'warning' }]);
    expect(findings[0].evidence[0]).toMatch(/^kubectl-annotate wrote definition redis .*helm-install-timeout=20m/);
  });
});
