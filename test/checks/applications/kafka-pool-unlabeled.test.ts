import { describe, expect, it } from 'vitest';
import { kafkaPoolUnlabeled } from '../../../src/checks/applications/kafka-pool-unlabeled.js';
import { Kafka, KafkaNodePool } from '../../../src/resources/kinds/applications.js';
import { labels, object, ownedBy, renderedBy } from '../../support/builders/object.js';
import { applicationRelease } from '../../support/builders/releases.js';
import { pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const app = applicationRelease('tenant-a/kafka-events', 'Kafka', 'events');
const other = applicationRelease('tenant-a/kafka-logs', 'Kafka', 'logs');
const kafka = object(Kafka, 'tenant-a/kafka-events', renderedBy(app));
const pool = (name, ...patches) =>
  object(KafkaNodePool, `tenant-a/${name}`, labels({ 'strimzi.io/cluster': 'kafka-events' }), ...patches);
const broker = pod('tenant-a/broker-0', labels({ 'strimzi.io/cluster': 'kafka-events', 'strimzi.io/pool-name': 'b' }));

describe('kafka-pool-unlabeled', () => {
  it.each([
    ['a labelled pool whose pods are still rolling', [kafka, pool('b', renderedBy(app)), broker]],
    ['a pool that the Kafka owns', [kafka, pool('b', ownedBy(kafka))]],
    ['a Kafka without an application', [object(Kafka, 'tenant-a/kafka-events'), pool('b')]],
    ['a pool without a Kafka', [pool('b')]],
    [
      'an owner of a kind that was not read',
      [kafka, pool('b', ownedBy(object({ apiVersion: 'example.org/v1', kind: 'Thing' }, 'tenant-a/x')))],
    ],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(kafkaPoolUnlabeled, [app, ...objects])).toEqual([]);
  });

  it.each([
    ['no owner and no helm.toolkit.fluxcd.io/name label', {}],
    ['name=events leads to no application', labels({ 'helm.toolkit.fluxcd.io/name': 'events' })],
    ['leads to release kafka-logs', renderedBy(other)],
  ])('says "%s", and labels the pool with the release', (words, patch) => {
    const finding = findingOf(kafkaPoolUnlabeled, [app, other, kafka, pool('b', patch), broker]);
    expect(said(finding)).toContain(words);
    expect(said(finding)).toContain('missing on 1 of 1 pod');
    expect(finding.remediation[1]).toMatchObject({
      risk: 'disruptive',
      command:
        'kubectl -n tenant-a label kafkanodepool.kafka.strimzi.io b --overwrite helm.toolkit.fluxcd.io/name=kafka-events helm.toolkit.fluxcd.io/namespace=tenant-a',
    });
  });

  it('knows that a label does not help behind a dead owner', () => {
    const owned = pool('b', renderedBy(app), ownedBy(object(Kafka, 'tenant-a/gone')));
    expect(commandsOf(findingOf(kafkaPoolUnlabeled, [app, kafka, owned]))[0]).toContain('"ownerReferences":null');
  });

  it('fixes the pools of one Kafka together', () => {
    const { incidents } = reportOf([app, kafka, pool('b'), pool('c')], { checks: [kafkaPoolUnlabeled] });
    expect(incidents).toHaveLength(1);
    expect(commandsOf(incidents[0])[0]).toContain('label kafkanodepool.kafka.strimzi.io b c ');
  });
});
