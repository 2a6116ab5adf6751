import { metricsRequests } from '../../src/diagnosis/metrics-requests.js';
import { withEvidence } from '../../src/snapshot/evidence-intake.js';
import type { Log } from '../../src/snapshot/evidence.js';
import type { Snapshot } from '../../src/snapshot/snapshot.js';
import { failedScrape, parseScrape } from '../../src/sources/metrics-text.js';

function logAt(key: string, answer: string | Error): Log {
  const [namespace, pod, run] = key.split('/');
  const target = { namespace, pod, container: run.replace(/\.previous$/, ''), previous: run.endsWith('.previous') };
  return answer instanceof Error
    ? { ...target, state: 'unreadable', reason: answer.message, text: '' }
    : { ...target, state: 'complete', text: answer };
}

/** Adds the `logs` and `metrics` of a test's options. An Error stands for a request that failed. */
export function withGivenEvidence(snapshot: Snapshot, { logs = {}, metrics, ...options }): Snapshot {
  const scrapes = (metrics ? metricsRequests(snapshot, options) : []).flatMap((request) => {
    const name = `${request.namespace}/${request.name}`;
    const answer = metrics[`${name}:${request.port}`] ?? metrics[name];
    if (answer === undefined) return [];
    return answer instanceof Error ? failedScrape(request, answer.message) : parseScrape(request, answer);
  });
  return withEvidence(snapshot, { scrapes, logs: Object.entries(logs).map(([key, answer]) => logAt(key, answer)) });
}
