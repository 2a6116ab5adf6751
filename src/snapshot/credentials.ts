import { REDACTED, scrubUrls } from './urls.js';

/** One to three plain words, or a name such as `CrashLoopBackOff`: what controllers write themselves. */
export const isOrdinary = (text: string): boolean =>
  /^(?:[A-Za-z][a-z]{0,13}(?: [a-z]{1,14}){0,2}|(?:[A-Z][a-z]{1,11}){2,4})$/.test(text);

const HINT = /passw|pwd|passphrase|token|key|secret|bearer|basic |authorization|identified|eyJ|@tcp\(/i;
const NAME = String.raw`(?:passw(?:or)?d|pwd|passphrase|token|(?:api|access|secret|private)[_-]?key|client[_-]?secret|secret(?==))`;
const QUOTED = String.raw`\\"[^"\n]*?\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`;
const ASSIGNED = new RegExp(String.raw`(${NAME}\\?["']?(?:=|: ?| = ))(${QUOTED}|(?![[{])[^\s"'\\]+)`, 'gi');
// The first group of each stays.
const FORMS = [
  /((?:PASSWORD|password|IDENTIFIED BY|identified by) E?')[^'\n]+(?=')/g,
  /(--[a-z-]{0,30}(?:password|token) )[^\s[-]\S*/g,
  /(\b[Aa]uthorization\\?"?: ?\\?"?[A-Z][\w-]{1,20} )(?=[a-z]*[^a-z\s.,])[\w.~+/=:-]{8,}/g,
  /(\b(?:Bearer|Basic) )(?=[a-z]*[^a-z\s.,])[\w.~+/=-]{12,}/g,
  /((?<![\w-]))eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^]*?(?=-----END|$)/g,
  /((?<![\w.-])[\w.-]{1,64}:)[^\s@]{1,128}(?=@tcp\()/g,
];

const quoteOf = (value: string) => /^\\?["']/.exec(value)?.[0] ?? '';

/** The values that a text assigns to names such as `password`, without their quotes. */
export function assignedCredentials(text: string): string[] {
  if (!HINT.test(text)) return [];
  return [...text.matchAll(ASSIGNED)].map(([, , value = '']) => {
    const { length } = quoteOf(value);
    return value.slice(length, value.length - length);
  });
}

function withoutValue(whole: string, lead: string, value: string): string {
  const mark = quoteOf(value);
  // "cannot get token: context deadline exceeded" assigns nothing.
  const isProse = !mark && lead.endsWith(': ') && (isOrdinary(value.replace(/[.,:]$/, '')) || value.startsWith('/'));
  // MySQL says whether a password was given at all.
  const isAnswer = /^(YES|NO)\)/.test(value);
  return isProse || isAnswer || value.length === 2 * mark.length ? whole : `${lead}${mark}${REDACTED}${mark}`;
}

/** Removes what has the form of a credential. This catches values from Secrets, which the doctor never sees. */
export function scrubCredentials(text: string): string {
  if (!HINT.test(text)) return text;
  return FORMS.reduce((rest, form) => rest.replace(form, `$1${REDACTED}`), text).replace(ASSIGNED, withoutValue);
}

export const scrubText = (text: string): string => scrubCredentials(scrubUrls(text));
