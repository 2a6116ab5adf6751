import { AREA_TITLES, EXPLANATION_HEADINGS } from '../../diagnosis/check-reference.js';
import type { CheckReference } from '../../diagnosis/check-reference.js';
import type { RenderOptions } from '../options.js';
import { Page } from './page.js';

const ID_WIDTH = 30;

export function renderCheckList(
  checks: readonly Pick<CheckReference, 'id' | 'area' | 'title'>[],
  options: RenderOptions,
): string {
  const page = new Page(options);
  for (const [area, heading] of Object.entries(AREA_TITLES)) {
    page.gap();
    page.line(page.paint(`${heading} (${area})`, 'bold'));
    for (const { id, title } of checks.filter((check) => check.area === area))
      page.paragraph(`  ${id.padEnd(ID_WIDTH - 1)} `, title);
  }
  page.gap();
  page.line('More on one of them: cozy doctor explain CHECK');
  return page.toString();
}

export function renderExplanation(check: CheckReference, options: RenderOptions): string {
  const page = new Page(options);
  const section = (heading: string) => {
    page.gap();
    page.line(page.paint(heading, 'bold'));
  };
  page.paragraph('', `${check.id}: ${check.title}`, { style: 'bold' });
  for (const [key, heading] of EXPLANATION_HEADINGS) {
    section(heading);
    page.paragraph('  ', check[key]);
  }
  if (check.thresholds.length > 0) section('Thresholds (--config)');
  for (const threshold of check.thresholds)
    page.paragraph('  ', `${threshold.name} = ${threshold.default}: ${threshold.meaning}`, { hang: 4 });
  if (options.verbose) {
    section('Reads');
    page.paragraph('  ', check.reads.join(', '));
  }
  return page.toString();
}
