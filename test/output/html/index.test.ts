import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { renderHtml } from '../../../src/output/html/index.js';
import { printable } from '../../../src/support/words.js';
import { hostileText, report, reportSaying, SEEDED } from '../../support/builders/report.js';
import { elementsOf } from '../../support/html.js';

describe('the html format', () => {
  it('refers to nothing outside itself', () => {
    const elements = elementsOf(renderHtml(reportSaying('https://example.com/')));
    const addresses = elements.flatMap(({ attributes: { src, href } }) => src ?? href ?? []);
    expect(addresses.filter((address) => !/^(#|data:)/.test(address))).toEqual([]);
    const policy = elements.find(({ attributes }) => attributes['http-equiv'])?.attributes.content;
    expect(policy).toMatch(/^default-src 'none'; style-src 'sha256-\S+'; script-src 'sha256-\S+';/);
  });

  it('shows sections, gaps, ignored findings and notes', () => {
    const headings = elementsOf(renderHtml(reportSaying('said'))).filter(({ tag }) => tag === 'h2');
    expect(headings.map(({ text }) => text).join()).toBe('said,said,said,said,Incidents,Not checked,Ignored,Notes');
  });

  it('is green only when everything was checked', () => {
    expect(renderHtml(report())).toContain('class="verdict ok"');
    const notChecked = [{ check: 'node-down', reason: 'forbidden' }];
    expect(renderHtml(report([], { notChecked }))).toContain('class="verdict unknown"');
  });

  it('makes no element or attribute of any text', () => {
    const withoutCommands = (text: string) =>
      JSON.parse(JSON.stringify(reportSaying(text), (key, value) => (key === 'command' ? undefined : value)));
    const shapeOf = (elements) =>
      elements.map(({ tag, attributes }) => [tag, ...Object.keys(attributes)].join()).join(' ');
    const plain = shapeOf(elementsOf(renderHtml(withoutCommands('text'))));
    fc.assert(
      fc.property(hostileText, (text) => {
        expect(shapeOf(elementsOf(renderHtml(withoutCommands(text))))).toBe(plain);
        const whole = reportSaying(text);
        const texts = elementsOf(renderHtml(whole)).map((element) => element.text);
        expect(texts).toContain(printable(text));
        for (const { command } of whole.incidents[0].remediation) if (command) expect(texts).toContain(command);
      }),
      { ...SEEDED, numRuns: 100 },
    );
  });
});
