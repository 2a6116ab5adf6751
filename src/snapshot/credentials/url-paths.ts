import { looksRandom, turnsIn } from './words.js';

export type OnRemoved = (credential: string) => void;

/** Brackets would not read as a part of the URL. */
const HIDDEN = 'redacted';

// Services whose credential is the whole path. The first group stays.
const SECRET_PATH =
  /^(hooks\.slack(?:-gov)?\.com\/|[^/]*\.webhook\.office\.com\/|[^/]+\/(?:api\/webhooks|hooks)\/(?=[\w/-]{20})|[^/]+\/bot(?=\d+:))(.+)/;
// Made of names and digests: a Service's paths, a registry's and the API server's.
const NAMES_ONLY = /^[^/]*\.svc[.:/]|^[^/]+\/(?:v2\/|api\/v1\/(?:namespaces|nodes)\/|apis\/)/;
const BEFORE_TOKEN = /^(?:s|shared?|token|key|secret)$/i;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
const LONG_RUN = /[a-z\d]{10,}/gi;
const LONGEST_WORD = 24;
const DISK_IMAGE = /\.(?:img|qcow2?|raw|iso|vmdk|vhdx?|vdi|ova|tar|gz|xz|zst|bz2)$/i;

function isToken(segment: string): boolean {
  if (/^sha\d+:/.test(segment)) return false;
  const plain = segment.replace(/%[\da-f]{2}/gi, ' ');
  const runs = plain.match(LONG_RUN) ?? [];
  const isMixed = turnsIn(plain) >= 6 && /[a-z][A-Z]/.test(plain);
  return isMixed || UUID.test(plain) || runs.some((run) => looksRandom(run) || run.length > LONGEST_WORD);
}

/** For a host and its path. Whoever has a link to a shared file or a hook needs no other credential. */
export function withoutPathTokens(address: string, onRemoved?: OnRemoved): string {
  const [, lead, secret] = SECRET_PATH.exec(address) ?? [];
  if (secret) {
    onRemoved?.(secret);
    return `${lead}${HIDDEN}`;
  }
  if (NAMES_ONLY.test(address)) return address;
  const hide = (segment: string, index: number, all: string[]) => {
    if (index === 0 || !segment || !(isToken(segment) || (index > 1 && BEFORE_TOKEN.test(all[index - 1] ?? ''))))
      return segment;
    // A long name or a uid may stand here too, and must stay readable elsewhere.
    if (!segment.includes('-') || /[A-Z]/.test(segment)) onRemoved?.(segment);
    return HIDDEN;
  };
  return address.split('/').map(hide).join('/');
}

/** Any folder of a tenant's download may be a token, whatever it looks like. A diagnosis needs the host and the file. */
export function hostAndFile(url: string): string {
  const [, origin, path] = /^(?!docker:|oci)([\w+-]+:\/\/[^/]*\/)(.+)$/s.exec(url) ?? [];
  if (!path) return url;
  const file = path.slice(path.lastIndexOf('/') + 1);
  if (!DISK_IMAGE.test(file) && file !== 'download') return `${origin}${HIDDEN}`;
  return file === path ? url : `${origin}${HIDDEN}/${file}`;
}
