import type { OpenSearchCluster } from '../../resources/kinds/applications.js';
import { get } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';

export const verifyInitialized = (cluster: OpenSearchCluster): Step =>
  step(
    'Verify that initialized turns true. A Complete Job proves little: its script succeeds even when it gives up.',
    get(cluster)`-o jsonpath={.status}`,
  );
