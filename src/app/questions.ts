import { CHECKS } from '../checks/index.js';
import { UPGRADE_CHECKS } from '../checks/upgrade/index.js';
import type { RebootAnswer, Report } from '../diagnosis/report.js';
import { rebootQuestion } from '../diagnosis/views/node-reboot.js';
import { upgradeView } from '../diagnosis/views/upgrade.js';
import { parseTarget } from '../facts/upgrade/path.js';
import { DoctorError } from '../support/errors.js';
import { lookerFor, USUAL_INTERVAL } from './looks.js';
import type { DoctorOptions } from './options.js';
import { Session } from './session.js';
import type { Request } from './session.js';
import { waitUntilHealthy } from './wait.js';

export function upgradeRequest(to: string): Request {
  const upgradeTo = parseTarget(to);
  return { checks: [...CHECKS, ...UPGRADE_CHECKS], upgradeTo, view: upgradeView(upgradeTo) };
}

/** Refuses the options that would leave a reason out. */
export function rebootRequest(node: string | undefined, options: DoctorOptions): Request {
  if (!node) throw new DoctorError("--can-reboot needs a node's name.", 'Run `cozy doctor node` to list them.');
  const narrowing = (['check', 'skip', 'incident'] as const).find((key) => options[key] !== undefined);
  if (!narrowing) return { ...rebootQuestion(node.toLowerCase()), mustBeFresh: true };
  throw new DoctorError(
    `--can-reboot weighs every reason, so it does not take --${narrowing}.`,
    'To accept a reason, give --config an ignore rule that names its check.',
  );
}

export interface QuestionOptions extends DoctorOptions {
  /** How long to go on looking until all is clear, in milliseconds, as is `interval`. Without it, it looks once. */
  readonly timeout?: number;
  readonly interval?: number;
  readonly onProgress?: (line: string) => void;
}

async function ask(request: Request, options: QuestionOptions): Promise<{ report: Report; status: number }> {
  const { timeout = 0, interval = USUAL_INTERVAL, onProgress = () => undefined } = options;
  const looker = lookerFor(await Session.open(options, request), interval);
  return waitUntilHealthy(looker, { duration: timeout, interval, failOn: 'warning', tell: onProgress });
}

/** As `node NAME --can-reboot`. Throws a DoctorError for a node that does not exist. */
export async function canReboot(
  node: string,
  options: Omit<QuestionOptions, 'check' | 'skip' | 'incident'> = {},
): Promise<RebootAnswer & { report: Report }> {
  const { report } = await ask(rebootRequest(node, options), options);
  return { node, answer: 'cannot tell', reasons: [], ...report.canReboot, report };
}

/** As `upgrade --to`, with its exit status. */
export const checkUpgrade = async (to: string, options: QuestionOptions = {}) => ask(upgradeRequest(to), options);
