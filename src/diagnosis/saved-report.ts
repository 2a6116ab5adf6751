import * as v from 'valibot';
import { DoctorError } from '../support/errors.js';
import { timestamp, wrongField } from '../support/validation.js';
import { withPrintableText } from './diagnose.js';
import { SEVERITIES } from './report.js';
import type { Report } from './report.js';

const text = v.string();
const texts = v.array(text);

// What a comparison reads. The rest of a report is passed through.
const SAVED_REPORT = v.object({
  generatedAt: timestamp,
  cluster: v.object({ name: text }),
  namespace: v.optional(text),
  namespacesRead: v.optional(texts),
  unread: v.optional(texts),
  unheard: v.optional(texts),
  checks: texts,
  incidents: v.array(v.object({ id: text, title: text, findings: texts })),
  findings: v.array(
    v.object({
      id: text,
      check: text,
      severity: v.picklist(SEVERITIES),
      summary: text,
      resource: v.object({ apiVersion: text, kind: text, name: text, namespace: v.optional(text) }),
    }),
  ),
  notChecked: v.array(v.object({ check: text, reason: text })),
  ignored: v.array(v.object({ id: text })),
});

/** Checks a report that was read from a file, which anyone may have written. */
export function validReport(name: string, saved: Record<string, unknown>): Report {
  if (saved.schemaVersion !== 1)
    throw new DoctorError(
      `Cannot read ${name}: it is not a report of schema version 1.`,
      'If a later release wrote it, upgrade cozy doctor.',
    );
  const wrong = wrongField(SAVED_REPORT, saved)?.split('.')[0];
  if (wrong)
    throw new DoctorError(
      `Cannot read ${name}: the report's "${wrong}" is missing or damaged.`,
      'Save it again with cozy doctor -o json.',
    );
  return withPrintableText(saved) as Report;
}
