import { RESOURCE_POLICY } from '../../facts/upgrade/subjects.js';
import { nameOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import { annotate } from '../changes.js';
import { step } from '../step.js';
import type { Step } from '../step.js';

export const keepStep = (object: Referent): Step =>
  step(`Annotate ${nameOf(object)}, so that Helm never deletes it.`, annotate(object, { [RESOURCE_POLICY]: 'keep' }));
