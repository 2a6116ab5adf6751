export const REDACTED = '[redacted]';

const URL_TAIL = /:\/\/[^\s"<>`]+/g;
const HOST_THEN_PATH = /^[^/:@?#]+(:\d+)?[/?#]/;
const CLOSING_PUNCTUATION = new Set(")]}'.,;:\\");
// Services whose credential is the path itself. The first group stays.
const SECRET_PATH =
  /^(hooks\.slack(?:-gov)?\.com\/|[^/]*\.webhook\.office\.com\/|[^/]+\/(?:api\/webhooks|hooks)\/(?=[\w/-]{20})|[^/]+\/bot(?=\d+:))(.+)/;
const SECRET_PARAMETER = /sig|token|key|cred|auth|pass|secret|^code$/i;
const LONG_PARAMETER = /^[\w%+/=-]{24,}$/;

type OnRemoved = (credential: string) => void;

function withoutUser(address: string, onRemoved?: OnRemoved): string {
  // A password may itself hold @, / or ?, so credentials run to the last @ that does not start a digest.
  const at = HOST_THEN_PATH.test(address) ? -1 : address.replace(/@(?=sha\d+:)/g, '_').lastIndexOf('@');
  if (at < 0) return address;
  // With an @ inside the query, what follows it is still query.
  const firstAt = address.indexOf('@');
  const query = address.search(/[?#]/);
  const end = firstAt < query && query < at ? firstAt : at;
  const user = address.slice(0, end);
  // Without a colon, the user's name is a token.
  onRemoved?.(user.slice(user.indexOf(':') + 1));
  return address.slice(end + 1);
}

function withoutQuery(address: string, onRemoved?: OnRemoved): string {
  const cut = address.search(/[?#]/);
  if (cut < 0) return address;
  for (const parameter of onRemoved ? address.slice(cut + 1).split(/[&#]|\\u0026/) : []) {
    const equals = parameter.indexOf('=');
    const value = parameter.slice(equals + 1);
    if (SECRET_PARAMETER.test(parameter.slice(0, Math.max(0, equals))) || LONG_PARAMETER.test(value))
      onRemoved?.(value);
  }
  return address.slice(0, cut);
}

function scrubAddress(whole: string, onRemoved?: OnRemoved): string {
  const address = withoutQuery(withoutUser(whole, onRemoved), onRemoved);
  const [, lead, secret] = SECRET_PATH.exec(address) ?? [];
  if (!secret) return address;
  onRemoved?.(secret);
  return `${lead}redacted`;
}

function scrubTail(tail: string, onRemoved?: OnRemoved): string {
  let end = tail.length;
  while (end > 3 && CLOSING_PUNCTUATION.has(tail.charAt(end - 1))) end--;
  // URLs may follow each other without a space, as in a list of mirrors or behind a proxy's path.
  const [first = '', ...others] = tail.slice(3, end).split(/(?<=[,;|/=(['][a-z][a-z0-9+]{1,15}):\/\//);
  const addresses = [first, ...others];
  const withQuery = addresses.findIndex((address) => /[?#]/.test(address));
  const kept = addresses.map((address) => scrubAddress(address, onRemoved));
  return `://${kept.slice(0, withQuery < 0 ? undefined : withQuery + 1).join('://')}${tail.slice(end)}`;
}

const inBothSpellings = (onRemoved: OnRemoved) => (credential: string) => {
  onRemoved(credential);
  onRemoved(credential.replace(/%([2-7][\da-f])/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16))));
};

/** Removes credentials, query and fragment from every URL in a text. */
export const scrubUrls = (text: string, onRemoved?: OnRemoved): string =>
  text.includes('://')
    ? text.replace(URL_TAIL, (tail) => scrubTail(tail, onRemoved && inBothSpellings(onRemoved)))
    : text;
