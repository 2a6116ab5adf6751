import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Report } from '../../diagnosis/report.js';
import { renderJson } from '../../output/json.js';
import { codeOf } from '../../support/errors.js';
import { Conflict } from './store.js';
import type { Store } from './store.js';

const STATE_FILE = 'state.json';
const DATED_REPORT = /^report-\d{8}T\d{6}Z\.json$/;
const DRAFT = /^\.(state|report-\w+)\.json\.\d+$/;

const isFull = (error: unknown) => ['ENOSPC', 'EDQUOT'].includes(codeOf(error));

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
    await this.#store(STATE_FILE, state);
    this.#loaded = state;
    if (!report) return;
    const newest = `report-${report.generatedAt.replace(/[-:]/g, '')}.json`;
    await this.#store(newest, renderJson(report));
    const others = (await this.#files(DATED_REPORT)).filter((file) => file !== newest);
    const expired = others.slice(0, Math.max(0, others.length - (this.keep - 1)));
    for (const file of expired) await rm(join(this.name, file), { force: true });
  }

  /** Oldest first. */
  async #files(pattern: RegExp): Promise<string[]> {
    return (await readdir(this.name)).filter((file) => pattern.test(file)).sort();
  }

  /** On a full disk, what killed runs left and then the oldest reports make room. The latest report stays. */
  async #store(file: string, text: string): Promise<void> {
    for (;;) {
      try {
        return await this.#replace(file, text);
      } catch (error) {
        if (!isFull(error)) throw error;
        const reports = await this.#files(DATED_REPORT);
        const [spare] = [...(await this.#files(DRAFT)), ...(this.keep > 1 ? reports.slice(0, -1) : reports)];
        if (spare === undefined) throw error;
        await rm(join(this.name, spare), { force: true });
      }
    }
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
