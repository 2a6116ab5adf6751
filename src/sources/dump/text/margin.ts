const QUOTING = /^(?: {0,3}>){1,9} ?/;
const INDENTED_YAML = /^ +(?=(?:- +)?(?:apiVersion|kind):)/;
const BEFORE_YAML = /^(?![\s-]*apiVersion|\s*#)[^"'{]{1,120}?(?=apiVersion: [\w./-]+\s*$)/;
// A bracket says little, so only a fence, a tag or a time may stand before it.
const BEFORE_JSON = /^(?:[^"{]{0,120}?(?:```|<pre>|<code>)|\d[\d:.TZ+ -]{7,40} )(?=\{\s*(?:"|$)|\[\s*(?:\{|$))/;

/** Times and line numbers change from line to line, and the latter are aligned to the right. */
const patternOf = (lead: string) =>
  lead
    .replace(/[^\w ]/g, '\\$&')
    .replace(/^ +(?=\d)/, ' *')
    .replace(/\d+/g, '\\d+');

/** What stands before the lines of a pasted document: an indent, e-mail quoting, a CI log's times, an opening fence. */
export class Margin {
  readonly isIndent: boolean;
  readonly #pattern: RegExp;

  private constructor(lead: string) {
    this.isIndent = lead.trim() === '';
    // An empty line may have lost the margin's last space.
    this.#pattern = new RegExp(`^(?:${patternOf(lead)}|${patternOf(lead.trimEnd())}(?=\\n))`);
  }

  /** Of a line outside any document. Another margin may stand inside it. */
  static quotingOf(line: string): Margin | undefined {
    const lead = QUOTING.exec(line)?.[0];
    return lead ? new Margin(lead) : undefined;
  }

  /** Of a line that may start a document. */
  static of(line: string): Margin | undefined {
    const lead = (INDENTED_YAML.exec(line) ?? BEFORE_YAML.exec(line) ?? BEFORE_JSON.exec(line))?.[0];
    return lead ? new Margin(lead) : undefined;
  }

  /** Undefined if the line lacks the margin. */
  strip(line: string): string | undefined {
    const lead = this.#pattern.exec(line)?.[0];
    return lead === undefined ? undefined : line.slice(lead.length);
  }
}
