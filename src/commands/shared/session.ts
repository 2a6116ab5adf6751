import type { Check } from '../../checks/check.js';
import { CHECKS } from '../../checks/index.js';
import { diagnose, planFor } from '../../diagnosis/diagnose.js';
import type { DiagnoseOptions, Diagnosis, View } from '../../diagnosis/diagnose.js';
import type { Observations } from '../../diagnosis/report.js';
import { selectChecks } from '../../diagnosis/select-checks.js';
import type { Version } from '../../resources/version.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Source } from '../../sources/source.js';
import { DoctorError } from '../../support/errors.js';
import { openCluster } from './connection.js';
import type { connectionFlags } from './connection.js';
import type { checkFlags, Parsed, sourceFlags } from './flags.js';
import { withProgress } from './progress.js';
import { readSettings } from './settings.js';

export type SessionFlags = Parsed<typeof sourceFlags & typeof connectionFlags & typeof checkFlags>;

/** What a command asks of a diagnosis. */
export interface Request {
  /** The checks on offer, before `--check` and `--skip`. */
  readonly checks?: readonly Check[];
  readonly view?: View;
  readonly upgradeTo?: Version;
}

async function openSource(flags: SessionFlags): Promise<Source> {
  if (!flags.from) return openCluster(flags);
  const { openDump } = await import('../../sources/dump/index.js');
  const dump = openDump({ paths: flags.from, assumeComplete: flags['assume-complete'] });
  const { context, kubeconfig, as } = flags;
  if (!context && !kubeconfig && !as) return dump;
  // A dump names no cluster, so its commands go where these flags say.
  return { read: async (...args) => (await dump.read(...args)).aimedAt({ context, kubeconfig, as }) };
}

function namespaceOf(flags: SessionFlags): string | undefined {
  if (flags['all-namespaces'] || flags.namespace === undefined) return undefined;
  if (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(flags.namespace)) return flags.namespace;
  throw new DoctorError(`"${flags.namespace}" is not a namespace name.`, 'Leave out -n to look at all namespaces.');
}

/** A source and the options to diagnose it with, as the flags set them. */
export class Session {
  private constructor(
    readonly source: Source,
    readonly options: DiagnoseOptions,
    private readonly now: number | undefined,
    private readonly isLive: boolean,
  ) {}

  static async open(flags: SessionFlags, request: Request = {}): Promise<Session> {
    const options = {
      ...request,
      checks: selectChecks(request.checks ?? CHECKS, flags.check, flags.skip),
      namespace: namespaceOf(flags),
      settings: await readSettings(flags.config),
      clusterName: flags['cluster-name'],
    };
    return new Session(await openSource(flags), options, flags.now, !flags.from);
  }

  read({ signal, quiet }: { signal?: AbortSignal; quiet?: boolean } = {}): Promise<Snapshot> {
    const read = async (onProgress?: (status: string) => void) => {
      const readFor = (checks: readonly Check[]) =>
        this.source.read(planFor({ ...this.options, checks }), { now: this.now, onProgress, signal });
      const { checks, view } = this.options;
      return readFor(this.isLive && view?.choose ? view.choose(checks, await readFor([])) : checks);
    };
    return quiet ? read() : withProgress('Reading', read);
  }

  diagnose(snapshot: Snapshot, previous?: Observations): Diagnosis {
    return diagnose(snapshot, { ...this.options, previous });
  }
}
