import type { Report } from '../../diagnosis/report.js';
import { present } from '../../support/collections.js';
import { listOf, printable } from '../../support/words.js';
import { gapsOf, scopeOf, verdictOf } from '../wording.js';
import { planOf } from './plan.js';
import type { PlannedIncident, PlannedStep } from './plan.js';

// Up to 110 characters that end with a word, or else one longer word.
const LINE = /\S.{0,109}(?=\s|$)|\S+/g;

// Two signs, so that prose stays a comment when an editor uncomments a whole block.
function prose(text: string, indent = ''): string {
  const lines = printable(text).match(LINE) ?? [''];
  return lines.map((part) => `${indent}## ${part}`.trimEnd()).join('\n');
}

// A look that fails costs nothing. After a change or a wait that fails, the next steps would build on sand.
const statement = ({ command = '', operation }: PlannedStep) =>
  `${printable(command)}${operation.type === 'read' ? '' : ' || return'}`;

function writeStep(step: PlannedStep): string {
  const { number, risk, description, command, held, sameAs, isLast } = step;
  const heading = prose(`${number} [${risk}] ${description}`, '  ');
  if (!command) return heading;
  if (sameAs) return `${heading}\n${prose(`Its command is in step ${sameAs}.`, '  ')}`;
  if (isLast) return `${heading}\n${prose('It runs at the end.', '  ')}`;
  if (!held) return `${heading}\n  ${statement(step)}`;
  return `${heading}\n${prose(`Commented out: ${held}.`, '  ')}\n  # ${statement(step)}`;
}

function writeIncident({ incident, steps }: PlannedIncident, number: number): string {
  const body = [`  echo '==> Incident ${number}'`, ...steps.map(writeStep), '  return 0'];
  return [
    prose(`Incident ${number}, ${incident.severity}: ${incident.title}`),
    `incident_${number}() {\n${body.join('\n\n')}\n}`,
    `incident_${number} || failed ${number}`,
  ].join('\n');
}

function writeEnd(steps: readonly PlannedStep[]): string {
  const waits = steps
    .filter(({ isLast, sameAs }) => isLast && !sameAs)
    .map(({ number, command = '' }) => `  ${prose(number)}\n  ${printable(command)} || status=1`);
  const verify = ['if [ "$status" = 0 ]; then', "  echo '==> Waiting for the changes to take effect'", ...waits, 'fi'];
  return [...(waits.length > 0 ? verify : []), 'exit "$status"'].join('\n');
}

const GUIDE =
  'Read it before you run it. Root causes come first, and each command appears once. As it stands it runs only safe ' +
  'steps: to take another, remove the "# " before its command. A change that fails ends its own incident, the ' +
  'others go on, and the script exits 1.';

const PRELUDE = `set -uo pipefail

status=0
failed() {
  echo "Incident $1: a step failed, so the steps after it were skipped." >&2
  status=1
}`;

/** The remedies as a bash script. Text from the cluster appears only in comments and as quoted arguments. */
export function renderScript(report: Report): string {
  const plan = planOf(report.incidents);
  const steps = plan.flatMap((planned) => planned.steps);
  // Some commands never name the cluster, such as talosctl's.
  const commands = present(steps.map(({ command }) => command));
  const isUnaimed = commands.length > 0 && !commands.some((command) => / --(context|cluster) /.test(command));
  const header = [
    `Remediation plan for ${report.cluster.name}: ${verdictOf(report)}`,
    scopeOf(report),
    ...gapsOf(report).map(({ checks, reason }) => `Not checked: ${listOf(checks)}: ${reason}`),
    ...report.notes.map((note) => `Note: ${note}`),
    '',
    plan.length > 0 ? GUIDE : 'There is nothing to do.',
    ...(isUnaimed ? ["It acts on kubectl's current context: check that this is the right cluster."] : []),
  ];
  return `${present([
    ['#!/usr/bin/env bash', '# shellcheck disable=SC2016', ...header.map((line) => prose(line))].join('\n'),
    plan.length > 0 && PRELUDE,
    ...plan.map((planned, index) => writeIncident(planned, index + 1)),
    plan.length > 0 && writeEnd(steps),
  ]).join('\n\n')}\n`;
}
