import { groupBy } from '../../support/collections.js';
import type { Finding, Section } from '../report.js';

/** A line for each finding, or past `most` of one check a count of the rest. None if there are no findings. */
export function findingLines(title: string, findings: readonly Finding[], most: number): Section | undefined {
  const shown = [...groupBy(findings, ({ check }) => check).values()].flatMap((all) =>
    all.slice(0, most).map(({ id, severity, summary }, index) => {
      const more = index === most - 1 && all.length > most ? ` (And ${all.length - most} more like it.)` : '';
      return { id, line: `- [${severity}] ${summary}${more}` };
    }),
  );
  if (shown.length === 0) return undefined;
  return { type: 'lines', title, lines: shown.map(({ line }) => line), findings: shown.map(({ id }) => id) };
}
