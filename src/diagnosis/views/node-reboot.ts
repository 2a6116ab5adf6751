import type { Check } from '../../checks/check.js';
import { REBOOT_CHECKS } from '../../checks/reboot/index.js';
import { Node } from '../../resources/kinds/node.js';
import { present, unique } from '../../support/collections.js';
import { isLoud } from '../../verdicts/verdict.js';
import type { View } from '../diagnose.js';
import { bySeverity, REASON_SEPARATOR } from '../report.js';
import type { RebootAnswer, Report } from '../report.js';
import { findingLines } from './finding-lines.js';
import { nodeNamed, nodeSection } from './node.js';

const MOST_OF_A_KIND = 5;

function answerFor(node: string, { findings, notChecked }: Report): RebootAnswer {
  const blockers = findings.filter(isLoud).sort(bySeverity);
  const doubts = unique(notChecked.flatMap(({ reason }) => reason.split(REASON_SEPARATOR)));
  const answer = blockers.length > 0 ? 'no' : doubts.length > 0 ? 'cannot tell' : 'yes';
  return { node, answer, reasons: [...blockers.map(({ summary }) => summary), ...doubts] };
}

const rebootView = (name: string): View => ({
  open(run) {
    // Where the nodes were not all read, the answer for an unknown one is that it cannot be told.
    const node = run.snapshot.knowsAll(Node) ? nodeNamed(name, run) : run.snapshot.get(Node, undefined, name);
    return {
      focus: { areas: ['reboot'], beyondNamespace: true },
      sections(findings) {
        const blockers = findings.filter((one) => isLoud(one) && one.causedBy.length === 0).sort(bySeverity);
        return present([
          node && nodeSection(node, run),
          findingLines('In the way of a reboot', blockers, MOST_OF_A_KIND),
        ]);
      },
      conclude: (report) => ({ ...report, focused: true, canReboot: answerFor(name, report) }),
    };
  },
});

/** What `cozy doctor node NAME --can-reboot` runs. No other check does, so a fault elsewhere has no say. */
export const rebootQuestion = (name: string): { checks: Check[]; view: View } => ({
  checks: REBOOT_CHECKS.map((check) => check.about(name)),
  view: rebootView(name),
});
