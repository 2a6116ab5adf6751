import { rebootQuestion } from '../../../src/diagnosis/views/node-reboot.js';
import { brief, reportOf } from '../../support/diagnose.js';
import { metricsOf } from '../../support/three-nodes.js';

export const ask = (node, objects, options = {}) =>
  reportOf(objects, { ...rebootQuestion(node), ...metricsOf(), ...options });

/** The answer, with the reasons that have no other as their cause. */
export const outcomeOf = ({ canReboot, findings }) => [
  canReboot.answer,
  ...findings
    .filter(({ severity, causedBy }) => severity !== 'info' && causedBy.length === 0)
    .map(brief)
    .sort(),
];
