import { RESOURCE_POLICY } from '../../facts/upgrade/subjects.js';
import type { Referent } from '../../resources/object.js';
import { on } from '../on.js';
import { step } from '../step.js';
import type { Step } from '../step.js';

export const keepStep = (object: Referent): Step =>
  step('Tell Helm never to delete it.', on(object, 'annotate')`--overwrite ${RESOURCE_POLICY}=keep`);
