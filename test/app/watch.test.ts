import { describe, expect, it } from 'vitest';
import { watchChanges } from '../../src/app/watch.js';
import { PLAIN } from '../../src/output/options.js';
import { WATCH_RENDERERS } from '../../src/output/watch.js';
import { finding, incident, many, report, reportWith, step } from '../support/builders/report.js';
import { looksAt, OUTAGE } from './sessions.js';

const down = finding('node-down', 'n1', { remediation: [step('safe', 'kubectl describe node n1')] });
const [HEALTHY, BROKEN] = [report(), reportWith(down)];
const BLIND = report([], { notChecked: [{ check: 'node-down', reason: 'cannot list nodes' }] });

async function watch(format: string, ...outcomes: unknown[]) {
  const end = new AbortController();
  const printed: string[] = [];
  const emit = async (event) => void printed.push(WATCH_RENDERERS[format]?.(event, PLAIN) ?? '');
  await watchChanges(
    looksAt(outcomes, () => end.abort()),
    { interval: 0, signal: end.signal, emit },
  );
  return printed;
}

/** Each event's type, or for a change the lists that are not empty. */
const story = async (...outcomes: unknown[]) =>
  (await watch('json', ...outcomes))
    .map((line) => JSON.parse(line))
    .map((event) =>
      event.type === 'change'
        ? Object.keys(event)
            .filter((key) => Array.isArray(event[key]) && event[key].length > 0)
            .join()
        : event.type,
    );

describe('--watch', () => {
  it('speaks only when something changes', async () => {
    const worse = reportWith({ ...down, severity: 'critical' });
    expect(await story(HEALTHY, HEALTHY, BROKEN, BROKEN, worse, BROKEN, HEALTHY, HEALTHY)).toEqual([
      'report',
      'incidents,new',
      'worse',
      'better',
      'resolved',
    ]);
  });

  it('tells each outage once, also before the first report, and resolves nothing by it', async () => {
    expect(await story(OUTAGE, OUTAGE, BROKEN, OUTAGE, OUTAGE, BROKEN)).toEqual([
      'lost',
      'back',
      'report',
      'lost',
      'back',
    ]);
  });

  it('remembers a finding while its check cannot run', async () => {
    expect(await story(BROKEN, BLIND, BLIND, BROKEN)).toEqual(['report', 'notChecked', 'checkedAgain']);
    expect(await story(BROKEN, BLIND, BLIND, HEALTHY)).toEqual(['report', 'notChecked', 'resolved,checkedAgain']);
  });

  it('prints a new incident with its fix, and folds a flood of findings', async () => {
    const symptoms = many(200, (at) => finding('release-loop', `tenant-a/db${at}`, { causes: [down] }));
    const printed = await watch('text', HEALTHY, BROKEN, report([incident([down, ...symptoms])]), BROKEN, HEALTHY);
    expect(printed.slice(1).join('')).toMatchInlineSnapshot(`
      "
      2026-08-28T14:00:00Z  1 warning

      ▲ WARNING  n1 has node-down.
        node-d · the operator's move
        - A fact about n1.

        Fix:
        1. [safe] Do it.
           kubectl describe node n1

      2026-08-28T14:00:00Z  1 warning
        + new       release-loop on 200 objects: HelmRelease tenant-a/db0, HelmRelease
                    tenant-a/db1 and 198 more

      2026-08-28T14:00:00Z  1 warning
        ✔ resolved  release-loop on 200 objects: HelmRelease tenant-a/db0, HelmRelease
                    tenant-a/db1 and 198 more

      2026-08-28T14:00:00Z  No faults found
        ✔ resolved  node-down on Node n1
      "
    `);
  });
});
