import { isRecord } from '../support/collections.js';
import { DoctorError } from '../support/errors.js';
import { parseTime } from '../support/time.js';
import { withPrintableText } from './diagnose.js';
import { SEVERITIES } from './report.js';
import type { Report, Severity } from './report.js';

type Test = (value: unknown) => boolean;

const text: Test = (value) => typeof value === 'string';
const severity: Test = (value) => SEVERITIES.includes(value as Severity);
const optional =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
const record =
  (fields: Record<string, Test>): Test =>
  (value) =>
    isRecord(value) && Object.entries(fields).every(([key, test]) => test(value[key]));

// What a comparison reads. The rest of a report is passed through.
const FIELDS: Record<string, Test> = {
  generatedAt: (value) => typeof value === 'string' && parseTime(value) !== undefined,
  cluster: record({ name: text }),
  namespace: optional(text),
  namespacesRead: optional(listOf(text)),
  unread: optional(listOf(text)),
  checks: listOf(text),
  incidents: listOf(record({ id: text, title: text, findings: listOf(text) })),
  findings: listOf(
    record({
      id: text,
      check: text,
      severity,
      summary: text,
      resource: record({ apiVersion: text, kind: text, name: text, namespace: optional(text) }),
    }),
  ),
  notChecked: listOf(record({ check: text, reason: text })),
  ignored: listOf(record({ id: text })),
};

/** Checks a report that was read from a file, which anyone may have written. */
export function validReport(name: string, saved: Record<string, unknown>): Report {
  if (saved.schemaVersion !== 1)
    throw new DoctorError(
      `Cannot read ${name}: it is not a report of schema version 1.`,
      'If a later release wrote it, upgrade cozy doctor.',
    );
  const [wrong] = Object.entries(FIELDS).find(([field, test]) => !test(saved[field])) ?? [];
  if (wrong)
    throw new DoctorError(
      `Cannot read ${name}: the report's "${wrong}" is missing or damaged.`,
      'Save it again with cozy doctor -o json.',
    );
  return withPrintableText(saved) as Report;
}
