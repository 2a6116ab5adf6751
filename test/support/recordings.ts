import { readFileSync } from 'node:fs';
import type { Raw } from './builders/object.js';

/** The objects of each phase of a recording in `fixtures/recorded/`, and when they were captured. */
export function phasesOf(name: string): { phase: string; time: number; objects: Raw[] }[] {
  const file = new URL(`../fixtures/recorded/${name}.json`, import.meta.url);
  const cluster = new Map<string, Raw>();
  return JSON.parse(readFileSync(file, 'utf8')).phases.map(({ phase, capturedAt, deletedUids, written }) => {
    for (const uid of deletedUids) cluster.delete(uid);
    for (const object of written) cluster.set(object.metadata.uid, object);
    return { phase, time: Date.parse(capturedAt), objects: [...cluster.values()] };
  });
}
