import { describe, expect, it } from 'vitest';
import { opensearchFalseReady } from '../../../src/checks/applications/opensearch-false-ready.js';
import { opensearchSecurityconfigHost } from '../../../src/checks/applications/opensearch-securityconfig-host.js';
import { created } from '../../support/builders/object.js';
import { bootstrapPod, nodePod, opensearch, securityJob } from '../../support/builders/opensearch.js';
import { platformPackage, ready } from '../../support/builders/platform.js';
import { commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';
import { linksOf } from '../../support/links.js';

const unready = ready('False', '1h');
const hollow = [opensearch(), bootstrapPod(), nodePod(unready)];

describe('opensearch-false-ready', () => {
  it.each([
    ['a young instance', [opensearch(created('14m')), bootstrapPod()]],
    ['a Ready node, even before initialization', [opensearch(), bootstrapPod(), nodePod()]],
    ['no Ready pod at all', [opensearch(), bootstrapPod(unready), nodePod(unready)]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(opensearchFalseReady, objects)).toEqual([]);
  });

  it('is critical when only the bootstrap pod is Ready, and deletes nothing', () => {
    const finding = findingOf(opensearchFalseReady, hollow);
    expect(finding.severity).toBe('critical');
    expect(commandsOf(finding)[0]).toBe('kubectl -n tenant-a describe pod logs-nodes-0');
    expect(commandsOf(finding).join()).not.toContain('delete');
  });

  it('is caused by a Job that polls the wrong name', () => {
    expect(
      linksOf(
        [opensearchFalseReady, opensearchSecurityconfigHost],
        [...hollow, platformPackage(), securityJob('cluster.local')],
      ),
    ).toEqual(['opensearch-securityconfig-host > opensearch-false-ready']);
  });
});
