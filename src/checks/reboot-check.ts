import { livePodsOn } from '../facts/nodes/drains.js';
import { isReady } from '../resources/conditions.js';
import type { Kind } from '../resources/kind.js';
import { Node } from '../resources/kinds/node.js';
import { keyOf, labelOf, pathOf, refOf } from '../resources/object.js';
import type { KubeObject, Referent } from '../resources/object.js';
import { isJobPod } from '../resources/pods.js';
import { isKnown } from '../snapshot/coverage.js';
import { describeNeed, need } from '../snapshot/needs.js';
import type { Need } from '../snapshot/needs.js';
import { present } from '../support/collections.js';
import type { Maybe } from '../support/collections.js';
import type { Context, Group, Verdict } from '../verdicts/verdict.js';
import type { Check } from './check.js';

const MOST_ADVISED = 3;

/** What a reboot would do to one object. With the severity info it is to be expected, and does not stand in the way. */
export interface Reason extends Omit<Verdict, 'resource' | 'group' | 'evidence'> {
  readonly resource: Referent;
  readonly evidence?: Verdict['evidence'];
}

interface Question<L extends string = string> extends Pick<
  Check<KubeObject, L>,
  'id' | 'title' | 'explanation' | 'thresholds' | 'metrics'
> {
  /** A gap in any of these, in any namespace, keeps the answer from being yes. */
  readonly reads: readonly Need[];
  /** Tells several reasons as one incident. */
  together?(size: number, node: string, isExpected: boolean): string;
  find(node: Node, context: Context<L>): readonly Maybe<Reason>[];
}

/** As listed, it asks about no node and finds nothing. */
export interface RebootCheck extends Check {
  about(node: string): Check;
}

/** An ordinary check trusts a dump for the namespaces that it holds, and follows -n. A node serves them all. */
function recordGaps(reads: readonly Need[], { snapshot, namespace, notChecked }: Context): void {
  if (namespace) return notChecked(`only namespace ${namespace} was read, and a node serves them all`);
  for (const wanted of reads) {
    const coverage = snapshot.coverage(wanted.kind, wanted);
    if (!isKnown(coverage)) notChecked(coverage.reason ?? `${describeNeed(wanted)} were not read in full`);
  }
}

/** An API server that has just started denies having custom resources, but their pods give them away. */
export function doubtOrphans(node: Node, { snapshot, notChecked }: Context, kind: Kind, label: string): void {
  for (const pod of livePodsOn(snapshot, node).filter((one) => !isJobPod(one))) {
    const [namespace, name] = [pod.metadata.namespace, labelOf(pod, label)];
    if (snapshot.isMissing(kind, namespace, name))
      notChecked(`pod ${pathOf(pod)} belongs to ${kind.kind} ${name}, which the API server did not list`);
  }
}

function verdictsOf(question: Question, node: Node, context: Context): (Verdict & Reason)[] {
  const { name } = node.metadata;
  const reasons = present(question.find(node, context));
  const groupOf = (isExpected: boolean): Group => {
    const own = reasons.filter(({ severity }) => (severity === 'info') === isExpected);
    return {
      key: `${question.id}/${name}/${isExpected ? 'expected' : 'blocking'}`,
      describe: (members) => {
        const isMember = ({ resource }: Reason) => members.some((one) => keyOf(one.resource) === keyOf(resource));
        return {
          title: question.together?.(members.length, name, isExpected) ?? question.title,
          remedy: own
            .filter(isMember)
            .slice(0, MOST_ADVISED)
            .flatMap(({ remedy }) => remedy),
        };
      },
    };
  };
  const [expected, blocking] = [groupOf(true), groupOf(false)];
  return reasons.map((reason) => ({
    evidence: [],
    ...reason,
    group: reason.severity === 'info' ? expected : blocking,
  }));
}

/** Makes one question about a reboot into a check, with a finding for each reason. */
export function rebootCheck<L extends string = never>(question: Question<L>): RebootCheck {
  const { id, title, explanation, thresholds, metrics } = question;
  const reads = [need(Node), ...question.reads];
  const verdicts = new WeakMap<KubeObject, Verdict>();
  // A reason's object need not have been read, so a stub is its subject.
  const subjectFor = (verdict: Verdict & Reason): KubeObject => {
    const { apiVersion, kind, namespace, name } = refOf(verdict.resource);
    const subject = { apiVersion, kind, metadata: { namespace, name } };
    verdicts.set(subject, verdict);
    return subject;
  };
  const listed: Check = {
    id,
    area: 'reboot',
    title,
    explanation,
    advisory: true,
    examines: [],
    consults: reads,
    thresholds,
    metrics,
    subjects: () => [],
    examine: (subject) => verdicts.get(subject),
  };
  const about = (name: string): Check => ({
    ...listed,
    subjects(context) {
      recordGaps(reads, context);
      const node = context.snapshot.get(Node, undefined, name);
      if (!node) {
        context.notChecked(`node ${name} was not read`);
        return [];
      }
      if (!isReady(node)) context.notChecked(`node ${name} is not Ready, so what still runs there is not known`);
      return verdictsOf(question, node, context).map(subjectFor);
    },
  });
  return { ...listed, about };
}
