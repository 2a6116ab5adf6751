import fc from 'fast-check';
import { SaxesParser } from 'saxes';
import { describe, expect, it } from 'vitest';
import { exitStatus } from '../../src/diagnosis/report.js';
import { renderJunit } from '../../src/output/junit.js';
import { printable } from '../../src/support/words.js';
import {
  finding,
  hostileText,
  incident,
  report,
  reportSaying,
  reportWith,
  SEEDED,
  step,
} from '../support/builders/report.js';

/** Throws unless the XML is well formed. */
function parse(xml: string) {
  const elements: Record<string, string>[] = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => elements.push({ tag: name, text: '', ...attributes }));
  parser.on('text', (text) => elements.length > 0 && (elements[elements.length - 1].text += text));
  parser.write(xml).close();
  return { elements, all: (wanted: string) => elements.filter(({ tag }) => tag === wanted) };
}

describe('the junit format', () => {
  it('passes a case for each check that found nothing', () => {
    const { all } = parse(renderJunit(report()));
    expect(all('testcase').map(({ classname }) => classname)).toEqual(['cozy-doctor', 'release-loop', 'node-down']);
    expect(all('testsuites')[0]).toMatchObject({ tests: '3', failures: '0', errors: '0', skipped: '0' });
  });

  it('makes findings failures, gaps errors, and ignored findings skipped', () => {
    const { all } = parse(renderJunit(reportSaying('text')));
    expect(all('testsuites')[0]).toMatchObject({ tests: '7', failures: '4', errors: '1', skipped: '1' });
    expect(['testcase', 'failure', 'error', 'skipped'].map((tag) => all(tag).length)).toEqual([7, 4, 1, 1]);
    expect(all('system-out')[0].text).toContain('▲ text  text ◀ root cause');
    expect(all('system-out')[0].text).toContain('Note: text');
  });

  it('gives a symptom its root cause and the fix for that', () => {
    const root = finding('node-down', 'n1', { remediation: [step('safe', 'kubectl describe node n1')] });
    const symptom = finding('release-loop', 'tenant-a/db', { causes: [root] });
    const { text } = parse(renderJunit(report([incident([root, symptom])]))).all('failure')[1];
    expect(text).toContain('Root cause: n1 has node-down.\nFix:\n1. [safe] Do it.\n   kubectl describe node n1');
  });

  it.each(['info', 'warning', 'critical', 'never'] as const)('fails as the exit status does at %s', (failOn) => {
    for (const severity of ['info', 'warning', 'critical'] as const) {
      const one = reportWith(finding('node-down', 'n1', { severity }));
      expect(parse(renderJunit(one, { failOn })).all('failure')).toHaveLength(exitStatus(one, failOn));
    }
  });

  it('keeps any text text', () => {
    const shapeOf = (text: string) => parse(renderJunit(reportSaying(text))).elements.map(Object.keys);
    const plain = shapeOf('text');
    fc.assert(
      fc.property(hostileText, (text) => {
        expect(shapeOf(text)).toEqual(plain);
        expect(parse(renderJunit(reportSaying(text))).all('failure')[0].message).toBe(printable(text));
      }),
      SEEDED,
    );
  });
});
