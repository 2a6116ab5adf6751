import { LimitError, LIMITS, MIB } from '../limits.js';

/** Takes a list's items one by one as they are parsed, so that no list is ever in memory as a whole. */
export interface Receiver {
  item(value: unknown): void;
  /** A whole document, without the items that were handed over before it. */
  document(value: unknown): void;
}

export const looksLikeObjects = (text: string): boolean => /\b(?:apiVersion|metadata)["']?:/.test(text);

export function limitLength(name: string, length: number): void {
  if (length > LIMITS.objectText)
    throw new LimitError(name, `holds a single object of more than ${LIMITS.objectText / MIB} MiB`);
}
