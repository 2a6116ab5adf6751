// Safe in YAML 1.1 and 1.2 alike: starts with a letter, and holds no ": ", " #" or trailing colon or space.
const PLAIN = /^[A-Za-z](?:[\w./@+=,()'-]|:(?=[\w/])| (?=[\w('-]))*$/;
const KEYWORD = /^(?:y|n|yes|no|on|off|true|false|null|e[-+]?\d+)$/i;
const LONGEST_PLAIN = 2000;
// JSON leaves these as they are; YAML forbids them, or takes them for line breaks.
const UNSAFE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

function string(text: string): string {
  if (text.length < LONGEST_PLAIN && PLAIN.test(text) && !KEYWORD.test(text)) return text;
  return JSON.stringify(text).replace(UNSAFE, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** What follows a key's colon or a list's dash, up to the end of the value's last line. */
function after(value: unknown, indent: string, inList: boolean): string {
  if (typeof value === 'string') return ` ${string(value)}\n`;
  if (typeof value !== 'object' || value === null) return ` ${JSON.stringify(value)}\n`;
  const isList = Array.isArray(value);
  const inner = isList && !inList ? indent : `${indent}  `;
  const lines = block(value, inner);
  if (!lines) return isList ? ' []\n' : ' {}\n';
  return inList ? ` ${lines.slice(inner.length)}` : `\n${lines}`;
}

function block(holder: object, indent: string): string {
  let lines = '';
  if (Array.isArray(holder)) for (const item of holder) lines += `${indent}-${after(item, indent, true)}`;
  else {
    for (const [key, value] of Object.entries(holder)) {
      if (value !== undefined) lines += `${indent}${string(key)}:${after(value, indent, false)}`;
    }
  }
  return lines;
}

/** JSON data as kubectl-style YAML, one value a line. js-yaml's dump takes three times as long. */
export const toYaml = (object: object): string => block(object, '');
