import type { RenderOptions } from '../../output/options.js';

const WIDEST = 120;

/** Resolves once the text is handed to the system, so that a slow pipe receives all of it. */
export const print = (text: string): Promise<void> =>
  new Promise((resolve) => process.stdout.write(text, () => resolve()));

export const warn = (text: string): void => void process.stderr.write(`${text}\n`);

export function terminalOptions(verbose = false): RenderOptions {
  const { NO_COLOR, FORCE_COLOR, TERM, COLUMNS } = process.env;
  const { isTTY, columns } = process.stdout;
  const wantsColor = FORCE_COLOR ? FORCE_COLOR !== '0' : isTTY && TERM !== 'dumb';
  const width = (isTTY && columns) || Number(COLUMNS) || 80;
  return { verbose, color: Boolean(wantsColor) && !NO_COLOR, width: Math.min(WIDEST, Math.max(40, width)) };
}
