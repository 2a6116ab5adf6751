import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { defineCheck } from '../../src/checks/check.js';
import { diagnose } from '../../src/diagnosis/diagnose.js';
import { exitStatus } from '../../src/diagnosis/report.js';
import { Node } from '../../src/resources/kinds/node.js';
import { Pod } from '../../src/resources/kinds/workloads.js';
import { need } from '../../src/snapshot/needs.js';
import { reachable } from '../../src/support/collections.js';
import { findingsOn } from '../../src/verdicts/verdict.js';
import { ago, object } from '../support/builders/object.js';
import { snapshotOf } from '../support/diagnose.js';

const at = (path) => Pod.ref(...(path.includes('/') ? path.split('/') : ['ns', path]));

/** Diagnoses one pod for each entry with a check that says what the entry does. */
function run(verdicts, options = {}) {
  const byPath = new Map(
    Object.entries(verdicts).map(([path, verdict]) => [`${at(path).namespace}/${at(path).name}`, verdict]),
  );
  const check = defineCheck({
    id: 'probe',
    area: 'cluster',
    examines: [need(Pod), need(Pod, { namespace: 'cozy-system' })],
    requires: [need(Node)],
    subjects: ({ snapshot }) => snapshot.all(Pod),
    examine({ metadata: { namespace, name } }) {
      const { because = [], throws, ...rest } = byPath.get(`${namespace}/${name}`);
      if (throws) throw new Error(throws);
      return {
        severity: 'warning',
        summary: name,
        evidence: [],
        remedy: [],
        causes: because.map((path) => findingsOn(at(path))),
        ...rest,
      };
    },
  });
  const all = { checks: [check], ...options };
  return diagnose(
    snapshotOf(
      [...byPath.keys()].map((path) => object(Pod, path)),
      all,
    ),
    all,
  ).report;
}
const members = ({ incidents }) =>
  incidents.map(({ findings }) => findings.map((id) => id.split('/').at(-1)).join(' '));

describe('incidents', () => {
  it('join symptoms to their root, and keep unrelated faults apart', () => {
    expect(members(run({ a: { because: ['b'] }, b: { because: ['c'] }, c: {}, d: {} }))).toEqual(['c b a', 'd']);
  });

  it('give a symptom of two roots to the more severe, and the other refers to it', () => {
    const report = run({ a: {}, b: { severity: 'critical' }, symptom: { because: ['a', 'b'] } });
    expect(members(report)).toEqual(['b symptom', 'a']);
    expect(report.incidents[1].contributesTo).toEqual([report.incidents[0].id]);
  });

  it('keep their id while members come and go', () => {
    const group = { key: 'shared', describe: (all) => ({ title: `${all.length} of them`, remedy: [] }) };
    const [one, two] = [run({ a: { group } }), run({ b: { group }, c: { group } })].map(
      ({ incidents }) => incidents[0],
    );
    expect([one.title, two.title, two.id]).toEqual(['a', '2 of them', one.id]);
  });

  it('never let a notice explain a fault', () => {
    expect(members(run({ note: { severity: 'info' }, fault: { because: ['note'] } }))).toEqual(['fault', 'note']);
  });

  it('hold every finding exactly once, with no cycle, whatever the links', () => {
    const name = fc.constantFrom(...'abcdefgh');
    const verdict = fc.record({
      severity: fc.constantFrom('critical', 'warning', 'info'),
      because: fc.array(name, { maxLength: 3 }),
    });
    const property = fc.property(fc.dictionary(name, verdict), (verdicts) => {
      const { findings, incidents } = run(verdicts);
      const causes = new Map(findings.map(({ id, causedBy }) => [id, causedBy]));
      expect(incidents.flatMap((incident) => incident.findings).sort()).toEqual(
        Object.keys(verdicts)
          .map((one) => `probe:Pod/ns/${one}`)
          .sort(),
      );
      for (const [id, direct] of causes) expect(reachable(direct, (cause) => causes.get(cause))).not.toContain(id);
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });

  it('follow a chain of any length', () => {
    const chain = Object.fromEntries(Array.from({ length: 12_000 }, (_, i) => [`p${i}`, { because: [`p${i + 1}`] }]));
    expect(run(chain).incidents).toHaveLength(1);
  });
});

describe('a report', () => {
  it('loses only the verdict on which a check throws, and says so', () => {
    const report = run({ odd: { throws: 'boom' }, other: {} });
    expect([members(report), report.notChecked]).toEqual([
      ['other'],
      [{ check: 'probe', reason: 'the check failed on Pod ns/odd: boom' }],
    ]);
  });

  it('counts an unreadable kind as a gap only if there is something to judge by it', () => {
    expect(run({}, { unreadable: [Node] }).notChecked).toEqual([]);
    expect(run({ a: {} }, { unreadable: [Node] }).notChecked).toHaveLength(1);
  });

  it("under -n shows the platform's faults only as causes", () => {
    const report = run(
      {
        'tenant-a/app': { because: ['cozy-system/cause'] },
        'cozy-system/cause': {},
        'cozy-system/other': {},
        'tenant-b/app': {},
      },
      { namespace: 'tenant-a' },
    );
    expect(members(report)).toEqual(['cause app']);
  });

  it('counts what is ignored, until the rule expires', () => {
    const ignoring = (expires) => ({
      settings: { ignore: [{ reason: 'known', expires, matches: ({ resource }) => resource.name === 'root' }] },
    });
    const verdicts = { root: {}, symptom: { because: ['root'] } };
    expect(run(verdicts, ignoring(undefined))).toMatchObject({
      ignored: [{ reason: 'known' }],
      findings: [{ summary: 'symptom', causedBy: [] }],
    });
    expect(run(verdicts, ignoring(ago('1d')))).toMatchObject({
      ignored: [],
      notes: expect.arrayContaining([expect.stringContaining('expired')]),
    });
  });

  it('holds no control character', () => {
    expect(run({ a: { evidence: ['red\u001b[31m\nline\u202e'] } }).findings[0].evidence).toEqual([
      'red\ufffd[31m line\ufffd',
    ]);
  });

  it.each([
    [0, 'warning', { a: { severity: 'info' } }, []],
    [1, 'info', { a: { severity: 'info' } }, []],
    [0, 'critical', { a: {} }, []],
    [1, 'warning', { a: {} }, [Node]],
    [3, 'never', { a: {} }, [Node]],
  ])('exits %i with --fail-on %s (%#)', (status, failOn, verdicts, unreadable) => {
    expect(exitStatus(run(verdicts, { unreadable }), failOn)).toBe(status);
  });
});
