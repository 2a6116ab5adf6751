import { describe, expect, it } from 'vitest';
import { packageStopgapLeft } from '../../../src/checks/platform/package-stopgap-left.js';
import { ConfigMap } from '../../../src/resources/kinds/core.js';
import { object } from '../../support/builders/object.js';
import { cozyPackage, platformPackage, ready } from '../../support/builders/platform.js';
import { commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';

const ignoring = (...names) => cozyPackage('hami', { spec: { ignoreDependencies: names } });
const skipping = platformPackage({ migrations: { etcdAdoptSkipBackup: true } });
const stamp = (version) => object(ConfigMap, 'cozy-system/cozystack-version', { data: { version } });

describe('package-stopgap-left', () => {
  it.each([
    ['an ignored dependency that is absent', [ignoring('gpu')]],
    ['an ignored dependency that fails', [ignoring('gpu'), cozyPackage('gpu', ready('False', '1h'))]],
    ['a skip whose migration is due', [skipping, stamp('50')]],
    ['a skip without the stamp', [skipping]],
    ['a platform that skips nothing', [platformPackage(), stamp('54')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(packageStopgapLeft, objects)).toEqual([]);
  });

  it.each([
    ['{"ignoreDependencies":null}', [ignoring('gpu'), cozyPackage('gpu')]],
    ['{"ignoreDependencies":["absent"]}', [ignoring('gpu', 'absent'), cozyPackage('gpu')]],
    ['{"etcdAdoptSkipBackup":false}', [skipping, stamp('51')]],
  ])('undoes a stopgap with %s', (patch, objects) => {
    const finding = findingOf(packageStopgapLeft, objects);
    expect(finding.severity).toBe('info');
    expect(commandsOf(finding)).toEqual([expect.stringContaining(patch)]);
  });
});
