const URL_TAIL = /:\/\/[^\s"<>`]+/g;
const HOST_THEN_PATH = /^[^/:@?#]+(:\d+)?[/?#]/;
const CLOSING_PUNCTUATION = new Set(")]}'.,;:\\");

function scrubTail(tail: string, onRemoved?: (removed: string) => void): string {
  let end = tail.length;
  while (end > 3 && CLOSING_PUNCTUATION.has(tail.charAt(end - 1))) end--;
  let rest = tail.slice(3, end);
  // A password may itself hold @, / or ?, so credentials run to the last @ that does not start a digest.
  const at = HOST_THEN_PATH.test(rest) ? -1 : rest.replace(/@(?=sha\d+:)/g, '_').lastIndexOf('@');
  const query = rest.search(/[?#]/);
  if (at >= 0) {
    onRemoved?.(rest.slice(0, at));
    // With an @ inside the query, what follows it is still query.
    const firstAt = rest.indexOf('@');
    rest = firstAt < query && query < at ? rest.slice(firstAt + 1, query) : rest.slice(at + 1);
  }
  const cut = rest.search(/[?#]/);
  if (cut >= 0) onRemoved?.(rest.slice(cut + 1));
  return `://${cut >= 0 ? rest.slice(0, cut) : rest}${tail.slice(end)}`;
}

/** Removes credentials, query and fragment from every URL in a text. */
export const scrubUrls = (text: string, onRemoved?: (removed: string) => void): string =>
  text.includes('://') ? text.replace(URL_TAIL, (tail) => scrubTail(tail, onRemoved)) : text;
