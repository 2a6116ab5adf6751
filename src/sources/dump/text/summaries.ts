const HEADER = /^(?:NAMESPACE|NAME|LAST SEEN)(?: {2}| ?\t)\s*[A-Z]/;
const DESCRIPTION = /^Name: {2,}(\S+)/;
const CELLS = / {2}\s*|\t\s*/;
/** With several kinds in one output, the kind stands before the name. */
const NAME = /^(?:[\w.]+\/)?([a-z0-9][\w.:-]*)$/;

/** An object that a table's row or a description is about. */
export interface Mention {
  readonly name: string;
  readonly namespace?: string;
}

/** kubectl's output for people. The checks can read nothing of it, but it tells which objects exist. */
export class Summaries {
  form: 'table' | 'description' | undefined;
  readonly mentions: Mention[] = [];
  #columns: string[] | undefined;

  take(line: string): void {
    if (HEADER.test(line)) {
      this.form = 'table';
      this.#columns = line.trim().split(CELLS);
      return;
    }
    const described = DESCRIPTION.exec(line)?.[1];
    if (described) {
      this.form ??= 'description';
      this.mentions.push({ name: described });
    } else if (this.#columns) this.#takeRow(line.trim().split(CELLS), this.#columns);
  }

  #takeRow(cells: readonly string[], columns: readonly string[]): void {
    const name = NAME.exec(cells[columns.indexOf('NAME')] ?? '')?.[1];
    if (name && cells.length > 1) this.mentions.push({ name, namespace: cells[columns.indexOf('NAMESPACE')] });
    else this.#columns = undefined;
  }
}
