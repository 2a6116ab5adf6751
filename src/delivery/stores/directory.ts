import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Report } from '../../diagnosis/report.js';
import { renderJson } from '../../output/json.js';
import { Conflict } from './store.js';
import type { Store } from './store.js';

const STATE_FILE = 'state.json';
const DATED_REPORT = /^report-\d{8}T\d{6}Z\.json$/;

/** Dated reports and the state, as files. */
export class DirectoryStore implements Store {
  #loaded: string | undefined;

  constructor(
    readonly name: string,
    private readonly keep: number,
  ) {}

  async load(): Promise<string | undefined> {
    return (this.#loaded = await this.#readState());
  }

  async save(state: string, report?: Report): Promise<void> {
    await mkdir(this.name, { recursive: true });
    if ((await this.#readState()) !== this.#loaded) throw new Conflict();
    await this.#replace(STATE_FILE, state);
    this.#loaded = state;
    if (!report) return;
    const newest = `report-${report.generatedAt.replace(/[-:]/g, '')}.json`;
    await this.#replace(newest, renderJson(report));
    const others = (await readdir(this.name)).filter((file) => DATED_REPORT.test(file) && file !== newest);
    const expired = others.sort().slice(0, Math.max(0, others.length - (this.keep - 1)));
    for (const file of expired) await rm(join(this.name, file), { force: true });
  }

  #readState(): Promise<string | undefined> {
    return readFile(join(this.name, STATE_FILE), 'utf8').catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return undefined;
      throw error;
    });
  }

  /** A run that is killed leaves the old file or the new, never half of one. */
  async #replace(file: string, text: string): Promise<void> {
    const draft = join(this.name, `.${file}.${process.pid}`);
    try {
      await writeFile(draft, text, { flush: true });
      await rename(draft, join(this.name, file));
    } finally {
      await rm(draft, { force: true });
    }
  }
}
