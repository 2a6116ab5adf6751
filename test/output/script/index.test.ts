import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { renderScript } from '../../../src/output/script/index.js';
import { finding, hostileText, incident, report, reportSaying, SEEDED, step } from '../../support/builders/report.js';

const [LOOK, PATCH, NUDGE] = ['kubectl describe pod a', 'kubectl patch pod a', 'kubectl annotate pod a x=1'];
const [WAIT, DELETE] = ['kubectl wait pod a --for=condition=Ready --timeout=12m', 'kubectl delete pod a'];

const fixedBy = (name: string, remediation, more = {}) =>
  incident([finding('node-down', name)], { remediation, ...more });
const commandsIn = (...incidents) =>
  [...renderScript(report(incidents)).matchAll(/^ {2}((?:# )?kubectl .*?)(?: \|\| \S+)?$/gm)].map(([, line]) => line);
const safely = (...commands) => commands.map((command) => step('safe', command));

describe('the script format', () => {
  it.each([
    [[PATCH], true],
    [['kubectl --context a patch pod a', 'talosctl -n 10.0.0.1 dmesg'], false],
    [['kubectl --cluster a patch pod a'], false],
  ])('with %j warns of the current context: %s', (commands, warns) => {
    const incidents = [fixedBy('a', safely(...commands))];
    expect(renderScript(report(incidents)).includes('current context')).toBe(warns);
  });

  it('runs safe steps, and comments out risky ones and those with a blank', () => {
    const steps = [
      ...safely(PATCH, WAIT, 'kubectl logs <pod>'),
      step('disruptive', NUDGE),
      step('destructive', DELETE),
    ];
    expect(commandsIn(fixedBy('a', steps))).toEqual([PATCH, '# kubectl logs <pod>', `# ${NUDGE}`, `# ${DELETE}`, WAIT]);
  });

  it('holds back changes and waits that follow a step that it does not take, but still looks', () => {
    for (const skipped of [
      step('disruptive', DELETE),
      step('disruptive'),
      step('safe'),
      { ...step('safe', PATCH), onlyIf: 'the VMs are Ready' },
      step('safe', 'kubectl label pod <name> a=b'),
    ]) {
      const commands = commandsIn(fixedBy('a', [skipped, ...safely(NUDGE, WAIT, LOOK)]));
      expect(commands.slice(-3)).toEqual([`# ${NUDGE}`, `# ${WAIT}`, LOOK]);
    }
  });

  it('holds back a step with a condition, and takes a later one that stands alone', () => {
    const steps = [
      { ...step('safe', PATCH), onlyIf: 'the VMs are Ready' },
      { ...step('safe', NUDGE), standsAlone: true },
    ];
    expect(commandsIn(fixedBy('a', steps))).toEqual([`# ${PATCH}`, NUDGE]);
  });

  it('keeps a command that one incident repeats', () => {
    expect(commandsIn(fixedBy('a', safely(PATCH, WAIT, PATCH)))).toEqual([PATCH, WAIT, PATCH]);
  });

  it('changes nothing for a notice, such as a node cordoned for maintenance', () => {
    const notice = fixedBy('a', safely(LOOK, 'kubectl uncordon a'), { severity: 'info' });
    expect(commandsIn(notice)).toEqual([LOOK, '# kubectl uncordon a']);
  });

  it('waits last, unless a change needs the wait', () => {
    const other = fixedBy('b', safely(LOOK));
    expect(commandsIn(fixedBy('a', safely(PATCH, WAIT)), other)).toEqual([PATCH, LOOK, WAIT]);
    expect(commandsIn(fixedBy('a', safely(PATCH, WAIT, NUDGE)), other)).toEqual([PATCH, WAIT, NUDGE, LOOK]);
  });

  it('does not wait for what nobody has changed', () => {
    expect(commandsIn(fixedBy('a', safely(LOOK, WAIT)))).toEqual([LOOK, `# ${WAIT}`]);
    expect(commandsIn(fixedBy('a', safely(PATCH, undefined, WAIT)))).toEqual([PATCH, `# ${WAIT}`]);
  });

  it('puts an incident after the one that contributes to it, also when they contribute to each other', () => {
    const effect = fixedBy('a', safely(LOOK), { contributesTo: ['node-down-b'] });
    const cause = fixedBy('b', safely(PATCH), { contributesTo: ['node-down-a'] });
    expect(commandsIn(fixedBy('a', safely(LOOK)), cause)).toEqual([PATCH, LOOK]);
    expect(commandsIn(effect, cause)).toHaveLength(2);
  });

  it('has each command once, where it can run', () => {
    const incidents = [
      fixedBy('a', [step('disruptive', DELETE), ...safely(NUDGE)]),
      fixedBy('b', safely(NUDGE, LOOK)),
      fixedBy('c', safely(NUDGE, LOOK)),
    ];
    expect(commandsIn(...incidents)).toEqual([`# ${DELETE}`, NUDGE, LOOK]);
  });

  it('does not run a command that any incident calls risky', () => {
    expect(commandsIn(fixedBy('a', safely(PATCH)), fixedBy('b', [step('disruptive', PATCH)]))).toEqual([`# ${PATCH}`]);
  });

  it('keeps any text inside comments and quoted arguments', () => {
    const codeOf = (text: string) =>
      renderScript(reportSaying(text))
        .split(/[\n\r]/)
        .filter((line) => !/^ *(##( |$)|# kubectl |kubectl get pod ('[^']*'|\\'|[\w@%+=:,./-])+$)/.test(line));
    const plain = codeOf('text');
    fc.assert(
      fc.property(hostileText, fc.constantFrom(1, 30), (text, times) => {
        expect(codeOf(text.repeat(times))).toEqual(plain);
      }),
      SEEDED,
    );
  });
});
