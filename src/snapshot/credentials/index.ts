import { assignedIn } from './assignments.js';
import type { Span } from './extent.js';
import { formsIn } from './forms.js';
import { scrubUrls } from './urls.js';
import { REDACTED } from './words.js';

// Most messages hold nothing that any form begins with.
const HINT =
  /pass|pw|auth|token|secret|credential|key|sig|bearer|basic |cookie|identified|anchor|invalid port|curl|-cli|mysql|mariadb|mongo|login|ldap|jdbc|@tcp|@unix|\$|eyJ|A[KS]IA|gh._|github_|glpat|xox|hv.\.|LS0t|^(?:\S+ )?[ \t]{0,40}[\w+/]{60}/im;
const NO_SECRET = /^(?:true|false|null|none|nil|<nil>|yes|no|\*+|\$\(\w+\)|\$\{\w+\})[),.;]*$/i;
const PATH = /^\/(?:[a-z][a-z.-]*\/)+[\w./-]*[:,]?$/;
const NAMESPACED_NAME = /^(?:tenant|cozy|kube)-[a-z0-9-]+\/[a-z0-9.-]+$/;

const isCredential = (value: string) =>
  value !== '' && !NO_SECRET.test(value) && !PATH.test(value) && !NAMESPACED_NAME.test(value);

const spansIn = (text: string): Span[] =>
  HINT.test(text)
    ? [...assignedIn(text), ...formsIn(text)].filter(({ start, end }) => isCredential(text.slice(start, end)))
    : [];

/** What has the form of a credential in a text, without its quotes. */
export const credentialsIn = (text: string): string[] => spansIn(text).map(({ start, end }) => text.slice(start, end));

/** Removes what has the form of a credential. This catches values from Secrets, which the doctor never sees. */
export function scrubCredentials(text: string): string {
  let result = '';
  let copied = 0;
  for (const { start, end } of spansIn(text).sort((a, b) => a.start - b.start)) {
    if (start > copied || result === '') result += `${text.slice(copied, start)}${REDACTED}`;
    copied = Math.max(copied, end);
  }
  return result + text.slice(copied);
}

const MOST_PASSES = 8;

/** A removal can uncover a form, and a bundle is scrubbed again when it is read. So nothing may be left for then. */
export function untilSettled(text: string, scrub: (text: string) => string): string {
  for (let pass = 0, rest = text; pass < MOST_PASSES; pass++) {
    const next = scrub(rest);
    if (next === rest) return rest;
    rest = next;
  }
  return REDACTED;
}

export const scrubText = (text: string): string => untilSettled(text, (rest) => scrubCredentials(scrubUrls(rest)));
