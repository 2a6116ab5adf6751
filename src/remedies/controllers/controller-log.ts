import type { Controller } from '../../facts/applications/operators.js';
import { nameOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import { showLogs } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';

export const readLogAbout = (object: Referent, { name, namespace, labels, container }: Controller): Step =>
  step(`Read what ${name} logs about ${nameOf(object)}.`, showLogs(namespace, labels, { container, tail: 200 }));
