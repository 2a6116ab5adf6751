import { describe, expect, it } from 'vitest';
import { walkLineage } from '../../src/resources/lineage.js';
import { keyOf } from '../../src/resources/object.js';
import { labels, object, ownedBy, patched, renderedBy } from '../support/builders/object.js';
import { applicationRelease, release } from '../support/builders/releases.js';

const thing = (name, ...patches) => object({ apiVersion: 'example.org/v1', kind: 'Thing' }, `a/${name}`, ...patches);
const owners = (...list) => ({
  metadata: { ownerReferences: list.flatMap((owner) => ownedBy(owner).metadata.ownerReferences) },
});
const app = applicationRelease('a/kafka-events', 'Kafka', 'events');
const other = applicationRelease('a/redis-cache', 'Redis', 'cache');
const walk = (start, objects, otherwise = 'missing') =>
  walkLineage(start, (ref) => objects.find((one) => keyOf(one) === keyOf(ref)) ?? otherwise);

describe('the lineage walk', () => {
  it('follows owners, then release labels through a child release', () => {
    const child = release('a/kafka-events-system', renderedBy(app));
    const owner = thing('owner', renderedBy(child));
    expect(walk(thing('leaf', ownedBy(owner)), [owner, child, app]).release).toBe(app);
  });

  it('skips missing owners and takes the first result', () => {
    const [first, second] = [thing('first', renderedBy(app)), thing('second', renderedBy(other))];
    expect(walk(thing('leaf', owners(thing('gone'), first, second)), [first, second, app, other]).release).toBe(app);
  });

  it.each([
    ['an owned object, whatever its label says', thing('leaf', ownedBy(thing('gone')), renderedBy(app)), [app]],
    [
      'a release in another namespace',
      patched(thing('leaf', renderedBy(app)), { metadata: { namespace: 'b' } }),
      [app],
    ],
    [
      'a release without the group label',
      patched(app, labels({ 'apps.cozystack.io/application.group': undefined })),
      [],
    ],
    ['a release whose name does not end in the name label', applicationRelease('a/kafka-x', 'Kafka', 'events'), []],
    ['an application release that has an owner', patched(app, ownedBy(thing('gone'))), []],
    ['a cycle', thing('one', ownedBy(thing('two'))), [thing('two', ownedBy(thing('two')))]],
  ])('ends at %s', (_, start, objects) => {
    expect(walk(start, objects)).toEqual({ unread: [] });
  });

  it('tells an owner that was not read from a dead end', () => {
    expect(walk(thing('leaf', ownedBy(thing('owner'))), [], 'unread').unread).toMatchObject([{ name: 'owner' }]);
  });
});
