import { describe, expect, it } from 'vitest';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { failing, release } from '../../support/builders/releases.js';
import { snapshotOf } from '../../support/diagnose.js';

const values = {
  users: { app: { password: 'hunter2-hunter2' } },
  controlPlane: { apiServer: { extraArgs: ['--oidc-client-secret=s3cr3t-value', '--enable-admission-plugins=Foo'] } },
  nodeGroups: { md0: { cloudInit: 'join-token-1234' } },
  backup: { enabled: true, s3SecretKey: 'wJalrXUtnFEMI' },
};
const projected = (raw) => snapshotOf([raw]).all(HelmRelease)[0];

describe("a release's values", () => {
  it('keep only the named facts, also when projected again', () => {
    const once = projected(release('tenant-a/x', { spec: { values } }));
    expect(once?.spec?.values).toEqual({
      users: { passwordSet: true },
      controlPlane: { apiServer: { extraArgs: ['--enable-admission-plugins'] } },
      nodeGroups: { md0: {} },
      backup: { enabled: true },
    });
    expect(projected(once)).toEqual(once);
  });

  it('do not come back through a message', () => {
    const quoted = failing(
      'bad "hunter2-hunter2", "--oidc-client-secret=s3cr3t-value", "join-token-1234", "wJalrXUtnFEMI"',
    );
    const kept = JSON.stringify(projected(release('tenant-a/x', { spec: { values } }, quoted)));
    expect(kept).not.toMatch(/hunter2|s3cr3t|join-token|wJalr/);
  });
});
