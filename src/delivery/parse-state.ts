import { Ajv } from 'ajv';
import { SEVERITIES } from '../diagnosis/report.js';
import { isRecord } from '../support/collections.js';
import { parseTime } from '../support/time.js';
import { FRESH_STATE, STATE_VERSION } from './state.js';
import type { State } from './state.js';

const text = { type: 'string' };
const time = { type: 'string', format: 'time' };
const severity = { enum: SEVERITIES };
const listOf = (items: object) => ({ type: 'array', items });
const mapOf = (additionalProperties: object) => ({ type: 'object', additionalProperties });
const record = (required: object, optional: object = {}) => ({
  type: 'object',
  required: Object.keys(required),
  properties: { ...required, ...optional },
});

const resource = record({ apiVersion: text, kind: text, name: text }, { namespace: text });
const member = record({ id: text, check: text, resource, root: { type: 'boolean' } }, { scope: text });
const headline = { id: text, severity, title: text, firstSeen: time };
const incident = record(
  { ...headline, announcedAs: text, lastSeen: time, standsFor: mapOf(time), members: listOf(member) },
  { milderSince: time, partOf: text },
);
const observation = record({ value: { type: ['string', 'number'] }, since: time, at: time });
const change = record({ ...headline, type: { enum: ['new', 'worse', 'resolved', 'passed'] }, at: time });
const alert = record({ labels: mapOf(text), startsAt: time, summary: text });

const isState = new Ajv({
  allowUnionTypes: true,
  formats: { time: (value: string) => parseTime(value) !== undefined },
}).compile<State>(
  record(
    { version: { const: STATE_VERSION }, incidents: listOf(incident), observations: mapOf(observation) },
    { cluster: text, outbox: listOf(change), alerts: listOf(alert) },
  ),
);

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
  if (isState(value)) return { state: value };
  const [error] = isState.errors ?? [];
  return afresh(`The state in ${where} is damaged (${error?.instancePath || 'it'} ${error?.message})`);
}
