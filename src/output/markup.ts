import { printable } from '../support/words.js';

/** HTML or XML that is safe to write out. Only `markup` and `trusted` make one. */
class Markup {
  constructor(readonly source: string) {}
}
export type { Markup };

export type Content = Markup | string | number | false | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === undefined) return '';
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return printable(String(content)).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? '');
}

/** A template whose values are escaped, for text and for quoted attributes. Its own line breaks only lay out the code. */
export const markup = (literals: TemplateStringsArray, ...values: Content[]): Markup =>
  new Markup(literals.map((literal, index) => literal.replace(/\n */g, '') + sourceOf(values[index])).join(''));

/** For the project's own constants, never for a report's text. */
export const trusted = (source: string): Markup => new Markup(source);

export const lines = (items: readonly Content[]): Markup => new Markup(items.map(sourceOf).join('\n'));
