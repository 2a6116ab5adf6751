import { Event } from '../resources/kinds/core.js';
import type { KubeObject } from '../resources/object.js';
import { groupBy } from '../support/collections.js';
import { latest, parseTime } from '../support/time.js';
import { need } from './needs.js';
import { derived } from './snapshot.js';
import type { Snapshot } from './snapshot.js';

export const WARNING_EVENTS = need(Event, { fields: 'type=Warning' });

export const lastSeen = (event: Event): string | undefined =>
  latest([event.series?.lastObservedTime, event.lastTimestamp, event.eventTime]) ?? event.metadata.creationTimestamp;

const byObject = derived((snapshot) => {
  const dated = snapshot.all(Event).map((event) => ({ event, time: parseTime(lastSeen(event)) ?? 0 }));
  const newestFirst = dated.sort((a, b) => b.time - a.time).map(({ event }) => event);
  return groupBy(newestFirst, ({ involvedObject: about }) => `${about?.kind}/${about?.namespace ?? ''}/${about?.name}`);
});

/** An object's Warning events, newest first, without those of an earlier object of the same name. */
export function warningsAbout(snapshot: Snapshot, object: KubeObject, ...reasons: string[]): Event[] {
  const { namespace = '', name, uid } = object.metadata;
  return (byObject(snapshot).get(`${object.kind}/${namespace}/${name}`) ?? []).filter(
    (event) =>
      (!uid || !event.involvedObject?.uid || event.involvedObject.uid === uid) &&
      (reasons.length === 0 || reasons.includes(event.reason ?? '')),
  );
}
