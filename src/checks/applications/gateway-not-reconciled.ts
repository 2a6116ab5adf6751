import { PLATFORM_ORIGIN } from '../../facts/releases/values-origin.js';
import { CONTROLLER, outageOf, SYSTEM_DEPLOYMENTS, SYSTEM_PODS } from '../../facts/platform/components.js';
import type { Run } from '../../facts/run.js';
import { makeWayFor, readControllerLog, wakeController } from '../../remedies/applications/gateway.js';
import { describe, get } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { conditionIf, conditionOf, describeCondition, isTrue } from '../../resources/conditions.js';
import { TenantGateway } from '../../resources/kinds/applications.js';
import { Gateway, HTTPRoute } from '../../resources/kinds/gateway-api.js';
import { Service } from '../../resources/kinds/network.js';
import { isDeleting, nameOf, pathOf } from '../../resources/object.js';
import type { Condition } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { latest } from '../../support/time.js';
import { count } from '../../support/words.js';
import { logAbout, outageLink } from '../../verdicts/platform/components.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Group, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type Scene = Context<'error' | 'programming'>;
type Trouble = { readonly state: string } & Pick<Verdict, 'remedy'> & Partial<Verdict>;

const CERT_MANAGER = 'cert-manager.io/v1';
const FOREIGN_TYPES = new Map<string, { apiVersion: string; kind: string }>([
  ['gateway', Gateway],
  ['httproute', HTTPRoute],
  ['issuer', { apiVersion: CERT_MANAGER, kind: 'Issuer' }],
  ['certificate', { apiVersion: CERT_MANAGER, kind: 'Certificate' }],
]);
const TAKEOVER = /\b(gateway|httproute|issuer|certificate) ([a-z0-9-]+)\/([a-z0-9.-]+) exists but is not owned/;
const BAD_SPEC = /requires|unsupported|unknown certMode/;

/** An entry that does not list its fields is told by the subresource that it wrote. */
const writtenAt = ({ metadata }: TenantGateway, part: 'f:spec' | 'f:status') =>
  latest(
    (metadata.managedFields ?? [])
      .filter(({ fieldsV1, subresource }) =>
        Object.keys(fieldsV1 ?? {}).length > 0
          ? fieldsV1?.[part]
          : (subresource === 'status') === (part === 'f:status'),
      )
      .map(({ time }) => time),
  );

const OVERLOOKED: Group = {
  key: 'gateway-not-reconciled/controller',
  describe: (members, run) => ({
    title: `cozystack-controller does not reconcile ${members.length} tenant gateways`,
    remedy: wakeController(run),
  }),
};

function takeover(gateway: TenantGateway, message: string, run: Run): Trouble | undefined {
  const [, kind = '', namespace, name] = TAKEOVER.exec(message) ?? [];
  const type = FOREIGN_TYPES.get(kind);
  if (!type || !name) return undefined;
  return {
    state: `is blocked by ${kind} ${namespace}/${name}, which it does not own`,
    remedy: makeWayFor(gateway, { apiVersion: type.apiVersion, kind: type.kind, namespace, name }, run),
  };
}

function refusal(
  gateway: TenantGateway,
  { reason, message = '' }: Condition,
  since: string | undefined,
  scene: Scene,
): Trouble | undefined {
  const { namespace, name } = gateway.metadata;
  const age = scene.age(since);
  const isStalled = isTrue(gateway, 'Stalled');
  const isError = isStalled || reason === 'ReconcileError';
  const blocked = isError && takeover(gateway, message, scene);
  if (blocked) return blocked;
  if (reason === 'GatewayClassUnsupported' || (isError && BAD_SPEC.test(message))) {
    return {
      state: 'has a spec that the controller refuses',
      remedy: [
        step(`See which settings ${nameOf(gateway)} was given.`, get(gateway)`-o yaml`),
        disruptive(
          `Correct the gateway setting that the controller refuses in ${PLATFORM_ORIGIN.text}. The releases that use it upgrade.`,
        ),
      ],
    };
  }
  if (reason === 'GatewayNotAccepted' || reason === 'GatewayNotProgrammed') {
    if (!isStalled && age < scene.limits.programming) return undefined;
    return {
      state: `has had no working Gateway for ${scene.ago(since)}`,
      remedy: [
        step(
          `See whether class ${gateway.spec?.gatewayClassName ?? 'cilium'} accepts Gateway ${pathOf(gateway)}, and whether that has a load balancer address.`,
          describe(Gateway.ref(namespace, name)),
        ),
      ],
      causes: [findingsOn(Service.ref(namespace, `cilium-gateway-${name}`)), findingsOn(Gateway.ref(namespace, name))],
    };
  }
  if (!isStalled && reason === 'ListenersNotReady') {
    const state = 'has listeners that are not ready, most often for want of a certificate';
    return { state, severity: 'info' as const, remedy: [] };
  }
  const isFinal = isStalled || message.includes('refusing to take over');
  if (!isFinal && (message.includes('the object has been modified') || !since)) return undefined;
  return {
    state: `has failed to reconcile for ${scene.ago(since)}`,
    ...(!isFinal && { grace: scene.limits.error }),
    logs: [logAbout(CONTROLLER, gateway)],
    remedy: [readControllerLog, step(`Repair what the error of ${nameOf(gateway)} names. The controller retries.`)],
  };
}

function troubleOf(gateway: TenantGateway, scene: Scene): Trouble | undefined {
  const { snapshot, age, limits } = scene;
  const { generation = 0, creationTimestamp } = gateway.metadata;
  const ready = conditionOf(gateway, 'Ready');
  const observed = gateway.status?.observedGeneration ?? ready?.observedGeneration ?? generation;
  const failure = conditionIf(gateway, 'Stalled', 'True') ?? (ready?.status === 'True' ? undefined : ready);
  if (failure && observed >= generation) {
    // The condition keeps its time when only the reason changes.
    const since = writtenAt(gateway, 'f:status') ?? failure.lastTransitionTime;
    const trouble = refusal(gateway, failure, since, scene);
    return trouble && { since, ...trouble };
  }
  if (ready && observed >= generation) return undefined;
  const since = writtenAt(gateway, 'f:spec') ?? creationTimestamp;
  if (age(since) < limits.error) return undefined;
  return {
    since,
    logs: [logAbout(CONTROLLER, gateway)],
    state: 'is not reconciled by cozystack-controller',
    evidence: [
      ready ? `Its status describes generation ${observed} of ${generation}.` : 'It has no status.',
      outageOf(snapshot, CONTROLLER),
    ],
    remedy: wakeController(scene),
    causes: [outageLink(snapshot, CONTROLLER)],
    group: OVERLOOKED,
  };
}

export const gatewayNotReconciled = defineCheck({
  id: 'gateway-not-reconciled',
  area: 'applications',
  title: "A tenant's gateway is not reconciled",
  explanation: {
    detects:
      'A TenantGateway that cozystack-controller refuses, keeps failing on or has not looked at, or whose Gateway is not accepted or programmed. It is critical when no listener is ready.',
    why: 'From 1.7 the gateway release is Ready whatever the TenantGateway says, so nothing else shows the fault. Before that, it times the release out.',
    lookAlikes:
      'A write conflict clears at the next pass. A listener that waits for its certificate is only a notice. A new Gateway takes some minutes to get an address.',
    remedy:
      "Save and delete the foreign object that blocks it, then annotate the TenantGateway to wake the controller. Otherwise correct the platform's values, or repair the controller or the load balancer.",
    never: 'Do not delete the TenantGateway: it owns the Gateway and the certificates.',
  },
  examines: [need(TenantGateway)],
  consults: [SYSTEM_DEPLOYMENTS, SYSTEM_PODS],
  thresholds: {
    error: { default: '5m', meaning: 'How long an error may last, or the controller may stay silent.' },
    programming: { default: '15m', meaning: 'How long the Gateway may take to be accepted and programmed.' },
  },
  subjects: ({ snapshot }) => snapshot.all(TenantGateway),
  examine(gateway, scene) {
    const trouble = !isDeleting(gateway) && troubleOf(gateway, scene);
    if (!trouble) return undefined;
    const { state, evidence = [], ...rest } = trouble;
    const listeners = gateway.status?.listeners ?? [];
    const serving = listeners.filter(({ ready }) => ready).length;
    const condition = conditionIf(gateway, 'Stalled', 'True') ?? conditionOf(gateway, 'Ready');
    const tally = listeners.length > 0 ? `${serving} of ${count(listeners.length, 'listener')}` : 'no listener';
    return {
      severity: serving > 0 ? 'warning' : 'critical',
      summary: `TenantGateway ${pathOf(gateway)} ${state}.`,
      evidence: [...evidence, condition && describeCondition(condition), `It reports ${tally} ready.`],
      columns: { gateway: gateway.metadata.name, ready: tally },
      ...rest,
    };
  },
});
