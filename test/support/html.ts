import { parse } from 'parse5';

export interface Element {
  tag: string;
  attributes: Record<string, string>;
  /** Its own text, without its children's. */
  text: string;
}

/** The elements that a browser would build from a page, in order. */
export function elementsOf(html: string): Element[] {
  const walk = (node): Element[] => {
    const children = node.childNodes ?? [];
    const attributes = Object.fromEntries((node.attrs ?? []).map(({ name, value }) => [name, value]));
    const text = children.map(({ value = '' }) => value).join('');
    return [{ tag: node.nodeName, attributes, text }, ...children.filter(({ value }) => !value).flatMap(walk)];
  };
  return walk(parse(html));
}
