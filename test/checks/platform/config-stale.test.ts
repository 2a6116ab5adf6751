import { describe, expect, it } from 'vitest';
import { configStale } from '../../../src/checks/platform/config-stale.js';
import { releaseSettingsDrift } from '../../../src/checks/releases/release-settings-drift.js';
import { ApplicationDefinition } from '../../../src/resources/kinds/cozystack.js';
import { Node } from '../../../src/resources/kinds/node.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { Deployment, Pod } from '../../../src/resources/kinds/workloads.js';
import { parseVersion } from '../../../src/resources/version.js';
import { ago, annotations, condition, conditions, created, object, patched } from '../../support/builders/object.js';
import {
  apiDeployment,
  apiPod,
  component,
  definition,
  hashOf,
  UNAVAILABLE,
  waitingFor,
  writtenBy,
} from '../../support/builders/platform.js';
import { applicationRelease } from '../../support/builders/releases.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

const NO_WAIT = 'release.cozystack.io/helm-install-disable-wait';
const TIMEOUT = 'release.cozystack.io/helm-install-timeout';
const OLD = 'a'.repeat(64);
const RESTART_API = 'kubectl -n cozy-system rollout restart deployment/cozystack-api';

const annotated = (since, key = NO_WAIT, value = 'true') =>
  definition(
    'redis',
    annotations({ [key]: value }),
    writtenBy('kubectl-annotate', since, { 'f:metadata': { 'f:annotations': { [`f:${key}`]: {} } } }),
  );
const redis = definition('redis');
const controller = (version = 'v1.6.2', ...patches) => component('cozystack-controller', version, ...patches);
const serving = (definitions, hash = hashOf(definitions), started = '9d') => [
  ...definitions,
  apiDeployment(hash),
  apiPod('api-1', hash, started),
];
const rolling = (patch, ...more) => [
  redis,
  controller(),
  apiDeployment(hashOf([redis]), patch),
  apiPod('old', OLD),
  ...more,
];
const severities = (objects) => findingsOf(configStale, objects).map(({ severity }) => severity);

describe('config-stale', () => {
  it.each([
    ['a current api', serving([redis])],
    ['no Deployment', [annotated('1h', NO_WAIT, 'yes')]],
    ['a recreated Deployment without a hash', [redis, apiDeployment(undefined), apiPod('api-1', undefined)]],
    ['a container that restarted after the change', serving([annotated('3h')], undefined, '2h')],
    ['a write just after the start', serving([annotated('3h')], undefined, '3h50s')],
    ['a fresh write', serving([annotated('4m')])],
    ['a hash that covers annotations', serving([annotated('3h')], hashOf([annotated('3h')], 'C'))],
    ['a spec write that changed nothing', serving([definition('redis', writtenBy('helm-controller', '1h'))])],
    ['a stamp that is still to come', serving([definition('redis', writtenBy('helm-controller', '1m'))], OLD)],
    ['a rollout under way', rolling(writtenBy('cozystack-controller', '9m'))],
    ['an evicted pod', [...serving([redis]), apiPod('evicted', OLD, '40d', { status: { phase: 'Failed' } })]],
    [
      'a terminating pod',
      [...serving([redis]), apiPod('gone', OLD, '40d', { metadata: { deletionTimestamp: ago('1s') } })],
    ],
    ...[
      [NO_WAIT, ' False '],
      [NO_WAIT, ''],
      [TIMEOUT, '1h30.5m'],
      [TIMEOUT, ''],
    ].map(([key, value]) => [`the value "${value}"`, serving([annotated('20d', key, value)])]),
  ])('is quiet about %s', (_, objects) => {
    expect(severities([controller(), ...objects])).toEqual([]);
  });

  it.each([
    [NO_WAIT, 'yes', '=true'],
    [NO_WAIT, 'maybe', '-'],
    [TIMEOUT, '90', '-'],
    [TIMEOUT, '1d', '-'],
    [TIMEOUT, ' 5m', '=5m'],
    [TIMEOUT, '1 hour 30 min', '=1h30m'],
    ['release.cozystack.io/helm-upgrade-timeout', '5us', '-'],
  ])('is critical on %s=%s, and has it corrected before any restart', (key, value, change) => {
    const finding = findingOf(configStale, [controller(), ...serving([annotated('1h', key, value)])]);
    expect(finding.severity).toBe('critical');
    expect(commandsOf(finding)[0]).toBe(
      `kubectl annotate applicationdefinition.cozystack.io redis --overwrite ${key}${change}`,
    );
    expect(finding.remediation.find(({ command }) => command === RESTART_API)?.onlyIf).toContain('is valid');
  });

  it('only notes an invalid value that this api does not read yet', () => {
    expect(severities([annotated('20d', NO_WAIT, 'yes'), component('cozystack-api', 'v1.5.4')])).toEqual(['info']);
  });

  it.each([
    ['1.5.4', 'info'],
    ['1.6.0', 'warning'],
  ])('rates that value before an upgrade to %s as %s', (target, severity) => {
    const objects = [annotated('20d', NO_WAIT, 'yes'), component('cozystack-api', 'v1.5.2')];
    expect(findingOf(configStale, objects, { upgradeTo: parseVersion(target) }).severity).toBe(severity);
  });

  it('gives both hashes of a wrong stamp, and starts a controller that is scaled to zero', () => {
    const finding = findingOf(configStale, [controller('v1.6.2', { spec: { replicas: 0 } }), ...serving([redis], OLD)]);
    expect(finding.severity).toBe('warning');
    expect(said(finding)).toContain(`hash aaaaaaaaaaaa; the definitions give ${hashOf([redis]).slice(0, 12)}`);
    expect(commandsOf(finding)).toContain('kubectl -n cozy-system scale deployment/cozystack-controller --replicas=1');
  });

  const rewritten = definition('redis', writtenBy('helm-controller', '1h'));
  it.each([
    ['a later controller', 'info', controller('v1.6.3'), redis],
    ['a controller without a tag', 'info', controller('latest'), redis],
    ['an unlisted key', 'info', controller(), definition('redis', { spec: { future: 1 } })],
    ['a later controller and a write', 'info', controller('v1.8.0'), rewritten],
    ['a later controller that is down and a write', 'warning', controller('v1.8.0', UNAVAILABLE), rewritten],
    ['a later controller and a new definition', 'warning', controller('v1.8.0'), definition('redis', created('1h'))],
  ])('takes a mismatch under %s as %s', (_, severity, stamper, one) => {
    expect(severities([stamper, ...serving([one], OLD)])).toEqual([severity]);
  });

  it('finds the annotation that the hash cannot see, whatever the version', () => {
    const finding = findingOf(configStale, serving([annotated('3h')]));
    expect(finding.severity).toBe('warning');
    expect(said(finding)).toContain(
      `kubectl-annotate wrote definition redis 3h ago, and may have changed ${NO_WAIT}=true.`,
    );
    expect(commandsOf(finding)[0]).toBe(RESTART_API);
  });

  it.each([
    ['is paused', { spec: { paused: true } }, '{"paused":false}'],
    [
      'has passed its progress deadline',
      conditions(condition('Progressing', 'False', '1h', 'ProgressDeadlineExceeded')),
      'describe pods',
    ],
    ['has not finished in 11m', writtenBy('cozystack-controller', '11m'), 'describe pods'],
  ])('finds a rollout that %s, and advises no restart', (why, patch, advice) => {
    const finding = findingOf(
      configStale,
      rolling(patch, apiPod('new', hashOf([redis]), '1h', waitingFor('ImagePullBackOff'))),
    );
    expect(said(finding)).toMatch(
      new RegExp(`${why}.*new does not serve: ImagePullBackOff.*old serves hash aaaaaaaa`, 's'),
    );
    expect(commandsOf(finding)[0]).toContain(advice);
    expect(commandsOf(finding)).not.toContain(RESTART_API);
  });

  describe('after a restart by hand', () => {
    const hash = hashOf([redis]);
    const restarted = (since, ...more) => {
      const mark = annotations({ 'kubectl.kubernetes.io/restartedAt': ago(since) });
      const stranded = apiPod('new', hash, since, mark, waitingFor('ContainerCreating', since), {
        spec: { nodeName: 'm1' },
      });
      return [controller(), apiDeployment(hash, { spec: { template: mark } }), apiPod('old', hash), stranded, ...more];
    };

    it('is quiet while the restart is young', () => {
      expect(severities(restarted('9m', redis))).toEqual([]);
    });

    it('only waits for a restart that will load the change', () => {
      expect(commandsOf(findingOf(configStale, restarted('1m', annotated('3h'))))).toEqual([
        'kubectl -n cozy-system rollout status deployment/cozystack-api --timeout=5m',
      ]);
    });

    it('names a stuck restart, its pod and the dead node, and does not prescribe another', () => {
      const dead = object(Node, 'm1', conditions(condition('Ready', 'Unknown', '1h')));
      const finding = findingOf(configStale, restarted('21m', annotated('3h'), dead));
      expect(finding.since).toBe(ago('21m'));
      expect(said(finding)).toMatch(/has not finished in 21m.*Pod new does not serve.*node m1, which is not Ready/s);
      expect(commandsOf(finding)).not.toContain(RESTART_API);
    });
  });

  it('ends its incident by updating the releases that exist', () => {
    const objects = [controller(), ...serving([annotated('3h')]), applicationRelease('tenant-a/redis-a', 'Redis', 'a')];
    const { incidents } = reportOf(objects, { checks: [configStale, releaseSettingsDrift] });
    expect(incidents.map(commandsOf)).toEqual([
      [RESTART_API, expect.stringContaining('rollout status'), expect.stringContaining('patch helmrelease redis-a')],
    ]);
  });

  it('does not compare hashes over definitions that it could not read', () => {
    const report = reportOf([controller(), ...serving([redis])], {
      checks: [configStale],
      unreadable: [ApplicationDefinition],
    });
    expect(report).toMatchObject({ findings: [], notChecked: [{ check: 'config-stale' }] });
  });

  it('says that annotations went unchecked without managedFields', () => {
    const plain = patched(annotated('3h'), { metadata: { managedFields: undefined } });
    expect(reportOf(serving([plain]), { checks: [configStale] })).toMatchObject({
      findings: [],
      notes: [expect.stringContaining('--show-managed-fields')],
    });
  });

  it('causes drift only on releases of the definition that it concerns', () => {
    const [own, other] = [applicationRelease('a/redis-x', 'Redis', 'x'), applicationRelease('a/vpn-x', 'Vpn', 'x')];
    const objects = [...serving([annotated('3h'), definition('vpn')]), own, other];
    const links = (drifted) =>
      linksOf([configStale, flagging('release-settings-drift', HelmRelease, drifted)], objects);
    expect(links(own)).toEqual(['config-stale > release-settings-drift']);
    expect(links(other)).toEqual([]);
  });

  it('is no symptom of a stopped controller while a value is invalid, since its repair rolls the api', () => {
    const stopped = controller('v1.6.2', UNAVAILABLE);
    const links = (one) =>
      linksOf([configStale, flagging('pods-failing', Deployment, stopped)], [stopped, ...serving([one], OLD)]);
    expect(links(redis)).toEqual(['pods-failing > config-stale']);
    expect(links(annotated('1h', NO_WAIT, 'yes'))).toEqual([]);
  });

  it('has a paused api resumed only once every value is valid', () => {
    const invalid = annotated('1h', NO_WAIT, 'yes');
    const paused = apiDeployment(hashOf([invalid]), { spec: { paused: true } });
    const { remediation } = findingOf(configStale, [controller(), invalid, paused, apiPod('api-1', hashOf([invalid]))]);
    expect(remediation.find(({ command }) => command?.includes('paused'))?.onlyIf).toContain('is valid');
  });

  it('is caused by a failing pod, unless an invalid value crashes it', () => {
    const crashing = apiPod(
      'new',
      undefined,
      '1h',
      waitingFor('CrashLoopBackOff', '1h', { lastState: { terminated: { exitCode: 1 } } }),
    );
    const checks = [configStale, flagging('pods-failing', Pod, crashing)];
    const stuck = rolling(writtenBy('cozystack-controller', '1h'), crashing);
    expect(linksOf(checks, stuck)).toEqual(['pods-failing > config-stale']);
    expect(linksOf(checks, [...stuck, annotated('1h', NO_WAIT, 'yes')])).toEqual(['config-stale > pods-failing']);
  });
});
