import { BLOCKER_NEEDS, blockersOf } from '../../facts/releases/blockers.js';
import { FAILURE_CHECKS, failureIn } from '../../facts/releases/failure.js';
import { disablesWait, isVmRelease, NO_WAIT_FIX_NEEDS, vmColumns } from '../../facts/vms/release-wait.js';
import { mergePatch, selectedBy } from '../../remedies/changes.js';
import { NO_WAIT_PATCH } from '../../remedies/releases/patches.js';
import { step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { APP_KIND, RELEASE_NAME } from '../../resources/labels.js';
import { labelOf, pathOf } from '../../resources/object.js';
import { revisionOf, specOwnerOf } from '../../resources/release-state.js';
import { lineOf } from '../../resources/version.js';
import { definitionOf } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import { present } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Group } from '../../verdicts/verdict.js';
import { VM_WAIT } from '../../verdicts/vms/wait-incident.js';
import { defineCheck } from '../check.js';

type Expression = NonNullable<NonNullable<HelmRelease['spec']>['healthCheckExprs']>[number];

const textOf = ({ apiVersion, kind, current, inProgress, failed }: Expression) =>
  JSON.stringify([apiVersion, kind, current, inProgress, failed].map((part) => part ?? ''));

function without(expressions: readonly Expression[], others: readonly Expression[]): Expression[] {
  const texts = new Set(others.map(textOf));
  return expressions.filter((expression) => !texts.has(textOf(expression)));
}

function settingsOf(definition: ApplicationDefinition) {
  const { healthCheckExprs, waitStrategy } = definition.spec?.release ?? {};
  const expressions: readonly Expression[] = Array.isArray(healthCheckExprs) ? healthCheckExprs : [];
  const noWait = disablesWait(definition);
  const spec = {
    ...(noWait && NO_WAIT_PATCH.spec),
    ...(expressions.length > 0 && { healthCheckExprs: expressions }),
    ...(waitStrategy && { waitStrategy: { name: waitStrategy } }),
  };
  return { noWait, expressions, strategy: waitStrategy || 'poller', patch: { spec } };
}

const NO_ACTION = 'This starts no Helm action on a healthy release.';

const verify = () => step('Wait until the releases agree with their definition.', untilResolved(15));

const lacking = (kind: string, patch: Record<string, unknown>): Group => ({
  key: `release-settings-drift/${kind}`,
  describe: (members, { namespace }) => ({
    title: `${count(members.length, `${kind} release`)} lack wait settings that their definition has gained`,
    remedy: [
      step(
        `Copy the wait settings of the definition to the ${kind} releases. ${NO_ACTION}`,
        selectedBy(
          mergePatch(
            members.map(({ resource }) => resource),
            patch,
          ),
          {
            namespace,
            labels: `${APP_KIND}=${kind},!${RELEASE_NAME}`,
          },
        ),
      ),
      verify(),
    ],
  }),
});

const keep = (kind: string) =>
  step(
    `Set the extra wait settings on the ApplicationDefinition of ${kind}, or the next write drops them.`,
    undefined,
    {
      onlyIf: 'they are meant to last',
    },
  );

const exceeding = (kind: string): Group => ({
  key: `release-settings-drift/${kind}/extra`,
  describe: (members) => ({
    title: `${count(members.length, `${kind} release`)} have wait settings that the next write to the application will drop`,
    remedy: [keep(kind)],
  }),
});

export const releaseSettingsDrift = defineCheck({
  id: 'release-settings-drift',
  area: 'platform',
  advisory: true,
  title: "A release lacks its definition's wait settings",
  explanation: {
    detects:
      "An application's HelmRelease whose disableWait, healthCheckExprs or waitStrategy differ from its ApplicationDefinition. Lacking a setting is a warning; having an extra one is a notice.",
    why: 'Through Cozystack 1.6 these settings reach a release only when its application is written, so older releases go on waiting the old way. From 1.7 the controller copies them, and drift means that it is not running.',
    lookAlikes:
      'Timeouts are not compared, an unset strategy equals poller, and releases that a chart renders are skipped.',
    remedy: 'Patch the release with the settings of the definition.',
    never: 'Do not touch the application to refresh its release: the write stores defaults and can start an upgrade.',
  },
  examines: [need(HelmRelease)],
  requires: [need(ApplicationDefinition)],
  consults: [...NO_WAIT_FIX_NEEDS, ...BLOCKER_NEEDS],
  subjects: ({ snapshot }) =>
    snapshot
      .all(HelmRelease)
      .filter((release) => specOwnerOf(release) === 'application' && !release.metadata.deletionTimestamp),
  examine(release, context) {
    const kind = labelOf(release, APP_KIND) ?? '';
    const definition = definitionOf(context.snapshot, kind);
    if (!definition) return undefined;
    const wanted = settingsOf(definition);
    const {
      install,
      upgrade,
      healthCheckExprs = [],
      waitStrategy: { name: strategy = 'poller' } = {},
    } = release.spec ?? {};
    const waitFields = present([
      Boolean(install?.disableWait) !== wanted.noWait && 'install.disableWait',
      Boolean(upgrade?.disableWait) !== wanted.noWait && 'upgrade.disableWait',
    ]);
    const [missing, extra] = [
      without(wanted.expressions, healthCheckExprs),
      without(healthCheckExprs, wanted.expressions),
    ];
    const fields = present([
      ...waitFields,
      missing.length + extra.length > 0 && 'healthCheckExprs',
      strategy !== wanted.strategy && 'waitStrategy',
    ]);
    if (fields.length === 0) return undefined;

    const lacksNoWait = wanted.noWait && waitFields.length > 0;
    const lacks = lacksNoWait || missing.length > 0;
    const failure = failureIn(release, context);
    const wait = failure?.wait?.hook === false ? failure.wait : undefined;
    const blockers = wait?.ended === 'unnamed' ? blockersOf(release, context) : (wait?.entries ?? []);
    const explainsFailure = blockers.some(
      (blocker) => lacksNoWait || missing.some((expression) => expression.kind === blocker.kind),
    );
    const isVmWait =
      isVmRelease(release) && lacksNoWait && missing.length === 0 && !upgrade?.disableWait && strategy !== 'legacy';
    const copy = step(
      `Copy the wait settings of the definition to release ${pathOf(release)}. ${NO_ACTION}`,
      mergePatch(release, wanted.patch),
    );
    const kinds = (expressions: Expression[]) => listOf(expressions.map((expression) => expression.kind ?? '?'));
    return {
      severity: lacks ? 'warning' : 'info',
      summary: `Release ${pathOf(release)} differs from ApplicationDefinition ${definition.metadata.name} in ${listOf(fields)}.`,
      evidence: [
        waitFields.length > 0 &&
          (wanted.noWait
            ? 'The definition disables the wait; the release still waits.'
            : 'The release does not wait, until the next write to its application.'),
        missing.length > 0 && `It lacks the healthCheckExprs for ${kinds(missing)}.`,
        extra.length > 0 && `Its healthCheckExprs for ${kinds(extra)} are not those of the definition.`,
        strategy !== wanted.strategy && `Its waitStrategy is ${strategy}; the definition says ${wanted.strategy}.`,
        lineOf(context.version) === '1.7' &&
          'In 1.7 cozystack-controller copies these settings, so check that it runs.',
      ],
      symptoms: [explainsFailure && findingsOn(release, ...FAILURE_CHECKS)],
      remedy: lacks ? [copy, verify()] : [keep(kind)],
      // A current cozystack-api changes no release that exists.
      afterCauses: lacks && copy,
      group: isVmWait ? VM_WAIT : lacks ? lacking(kind, wanted.patch) : exceeding(kind),
      columns: isVmWait
        ? vmColumns(release, {
            Revision: explainsFailure ? String(revisionOf(release)) : undefined,
            Cause: 'lacks disableWait',
          })
        : { Release: release.metadata.name, Differs: fields.join(', ') },
    };
  },
});
