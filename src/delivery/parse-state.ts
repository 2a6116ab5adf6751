import * as v from 'valibot';
import { SEVERITIES } from '../diagnosis/report.js';
import { isRecord } from '../support/collections.js';
import { timestamp, wrongField } from '../support/validation.js';
import { FRESH_STATE, STATE_VERSION } from './state.js';
import type { State } from './state.js';

const text = v.string();
const maybeText = v.optional(text);

const resource = v.object({ apiVersion: text, kind: text, name: text, namespace: maybeText });
const member = v.object({ id: text, check: text, resource, root: v.boolean(), scope: maybeText });
const routing = { move: v.optional(v.picklist(['tenant', 'operator'])), tenant: maybeText };
const headline = { id: text, severity: v.picklist(SEVERITIES), title: text, firstSeen: timestamp, ...routing };
const incident = v.object({
  ...headline,
  announcedAs: text,
  lastSeen: timestamp,
  standsFor: v.record(text, timestamp),
  members: v.array(member),
  milderSince: v.optional(timestamp),
  toldAt: v.optional(timestamp),
  partOf: maybeText,
});
const observation = v.object({ value: v.union([text, v.number()]), since: timestamp, at: timestamp });
const change = v.object({
  ...headline,
  type: v.picklist(['new', 'worse', 'resolved', 'passed']),
  at: timestamp,
  check: maybeText,
});
const alert = v.object({ labels: v.record(text, text), startsAt: timestamp, summary: text });

const STATE = v.object({
  version: v.literal(STATE_VERSION),
  incidents: v.array(incident),
  observations: v.record(text, observation),
  cluster: maybeText,
  ranAt: v.optional(timestamp),
  outbox: v.optional(v.array(change)),
  alerts: v.optional(v.array(alert)),
});

/** The stored state, or a fresh one with the reason, as a sentence. */
export function parseState(stored: string | undefined, where: string): { state: State; notice?: string } {
  const afresh = (why: string) => ({
    state: FRESH_STATE,
    notice: `${why}, so this run starts afresh and takes every incident as new.`,
  });
  if (stored === undefined) return afresh(`There is no state in ${where}`);
  let value: unknown;
  try {
    value = JSON.parse(stored.replace(/^\ufeff/, ''));
  } catch {
    return afresh(`The state in ${where} is damaged (it is not JSON)`);
  }
  if (isRecord(value) && typeof value.version === 'number' && value.version !== STATE_VERSION) {
    return afresh(`The state in ${where} has version ${value.version} and this build reads version ${STATE_VERSION}`);
  }
  const wrong = wrongField(STATE, value);
  if (wrong === undefined) return { state: value as State };
  return afresh(`The state in ${where} is damaged (${wrong ? `it has no valid ${wrong}` : 'it is not an object'})`);
}
