import type { OpenSearchCluster } from '../../resources/kinds/applications.js';
import { pathOf } from '../../resources/object.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import { untilField } from '../waits.js';

/** A Complete security Job proves little: its script succeeds even when it gives up. */
export const awaitInitialized = (cluster: OpenSearchCluster): Step =>
  step(
    `Wait until OpenSearch ${pathOf(cluster)} is initialized.`,
    untilField(cluster, '.status.initialized', 'true', 15),
  );
