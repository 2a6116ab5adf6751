import { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import type { ReadPlan } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import type { DoctorError } from '../../support/errors.js';
import { SECOND } from '../../support/time.js';
import type { Allowance, EvidenceReader, Following, ReadOptions, Source } from '../source.js';
import { resolveAccess } from './access.js';
import type { Access, AccessOptions } from './access.js';
import { ApiError } from './api-error.js';
import { readApplications } from './applications.js';
import { ApiClient } from './client.js';
import type { ClientOptions } from './client.js';
import { Credentials } from './credentials.js';
import { Discovery } from './discovery.js';
import type { DiscoveryMemory } from './discovery.js';
import { LiveEvidence } from './evidence-reader.js';
import { explainFailure } from './explain-failure.js';
import type { Stream } from './followed-list.js';
import { Mirror } from './mirror.js';
import { confirmNamespace, failureOf, isConfined, readOwnNamespace } from './namespace-scope.js';
import { DEFAULT_CONCURRENCY } from './pace.js';
import { PlanReader } from './plan-reader.js';
import { discounted, kubernetesVersion, readinessOf } from './server-facts.js';
import type { Readiness } from './server-facts.js';
import { Ration } from './ration.js';
import { Transport } from './transport.js';

export interface LiveOptions extends AccessOptions, Omit<ClientOptions, 'signal'> {
  /** In milliseconds. */
  readonly requestTimeout?: number;
  /** `-A` was given, so the user's own namespace does not stand in for the cluster. */
  readonly allNamespaces?: boolean;
}

const FOR_A_DIAGNOSIS: Allowance = { requests: 60, time: 15 * SECOND };

async function lacksCozystack(discovery: Discovery): Promise<boolean> {
  const groups = await discovery.groups();
  return !(groups instanceof ApiError) && !groups.has(HelmRelease.group) && !groups.has(ApplicationDefinition.group);
}

/** A cluster, reached as kubectl would reach it. */
export class LiveCluster implements Source {
  readonly #discovered: DiscoveryMemory = {};
  #mirror?: Mirror;
  #version?: string;

  private constructor(
    readonly access: Access,
    private readonly transport: Transport,
    private readonly credentials: Credentials,
    private readonly options: LiveOptions,
  ) {}

  /** Logs in now, before a spinner can draw over a login plugin's prompt. */
  static async open(options: LiveOptions = {}): Promise<LiveCluster> {
    const access = resolveAccess(options);
    const transport = await Transport.open(access, options.requestTimeout);
    const credentials = new Credentials(access);
    await credentials.get();
    return new LiveCluster(access, transport, credentials, options);
  }

  /** A client for one piece of work. All share the connections and the login. */
  client(signal?: AbortSignal): ApiClient {
    return new ApiClient(this.transport, this.credentials, { ...this.options, signal });
  }

  evidence({ signal, allowance = FOR_A_DIAGNOSIS }: Parameters<Source['evidence']>[0] = {}): EvidenceReader {
    const { concurrency = DEFAULT_CONCURRENCY } = this.options;
    return new LiveEvidence(new Ration((ending) => this.client(ending), allowance, concurrency, signal));
  }

  follow(interval: number): Following {
    const stream: Stream = async (request, sink, signal) =>
      this.transport.watch(request, await this.credentials.get(), sink, signal);
    return (this.#mirror = new Mirror(stream, interval));
  }

  /** One sentence and a next step for a request that left the doctor with nothing to go on. */
  async explain(error: ApiError, namespace?: string): Promise<DoctorError> {
    const { access, transport } = this;
    const credential = await this.credentials.get();
    const now = transport.serverTime ?? Date.now();
    const explained = explainFailure(error, { access, credential, namespace, now, proxy: transport.proxy });
    return Object.assign(explained, { cause: error });
  }

  read(plan: ReadPlan, options: ReadOptions = {}): Promise<Snapshot> {
    return this.#read(plan, options);
  }

  async #read(plan: ReadPlan, options: ReadOptions, known?: Readiness): Promise<Snapshot> {
    const { now, onProgress, signal } = options;
    const client = this.client(signal);
    // Asked first: a server that became ready just after it had denied a kind would pass for one that lacks it.
    const asking = Promise.resolve(known ?? readinessOf(client));
    const discovery = new Discovery(client, asking, this.#discovered);
    const mirror = this.#mirror;
    if (mirror && ((await discovery.groups()) instanceof ApiError || (await asking).isStarting)) {
      mirror.distrust();
      this.#version = undefined;
    }
    const server = { client, discovery, list: mirror?.list, refusals: new Map<string, ApiError>() };
    const read = (wanted: ReadPlan) => new PlanReader(wanted, server, onProgress).readAll();
    const [isForeign, version, readiness, asked] = await Promise.all([
      lacksCozystack(discovery),
      (mirror && this.#version) ?? kubernetesVersion(client),
      asking,
      read(plan),
    ]);
    if (!readiness.hasAnswered && !((await discovery.groups()) instanceof ApiError)) {
      // If it answers now, it came up during this read, and the kinds that it listed may not be all.
      const later = await readinessOf(client);
      if (later.hasAnswered) return this.#read(plan, options, later);
    }
    this.#version = version;
    const own = this.options.allNamespaces ? undefined : await readOwnNamespace(asked, this.access.namespace, read);
    const reader = own ?? asked;
    const failure = failureOf(reader);
    if (failure && !readiness.hasLostEtcd) throw await this.explain(failure, plan.namespace);
    await readApplications(reader, client);
    await confirmNamespace(reader, this.access.name);

    for (const { need, coverage } of reader.outcomes) reader.builder.record(need, discounted(coverage, readiness));
    const { name, target } = this.access;
    const { serverTime } = this.transport;
    return reader.builder.finish({
      source: 'live',
      name,
      time: now ?? serverTime ?? Date.now(),
      clock: now !== undefined ? 'flag' : serverTime === undefined ? 'present' : 'server',
      kubernetesVersion: version,
      target,
      namespace: own?.plan.namespace,
      notes: present([
        isForeign &&
          !readiness.isStarting &&
          `Neither Cozystack nor Flux is installed in ${name}. Is this the cluster you meant?`,
        own && `You may not list across namespaces, so only ${own.plan.namespace} was diagnosed.`,
        isConfined(reader) && 'You may not list across namespaces. Name one that you have rights in with -n.',
      ]),
    });
  }
}
