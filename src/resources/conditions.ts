import type { Condition, KubeObject } from './object.js';

export const conditionOf = (object: KubeObject | undefined, type: string): Condition | undefined =>
  object?.status?.conditions?.find((condition) => condition.type === type);

/** The condition, if it has that status. */
export function conditionIf(
  object: KubeObject | undefined,
  type: string,
  status: 'True' | 'False' | 'Unknown',
): Condition | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === status ? condition : undefined;
}

export const isTrue = (object: KubeObject | undefined, type: string): boolean =>
  conditionOf(object, type)?.status === 'True';

export const isReady = (object: KubeObject | undefined): boolean => isTrue(object, 'Ready');

/** `Ready=False (UpgradeFailed): the controller's own words` */
export function describeCondition({ type, status, reason, message }: Condition): string {
  return `${type ?? 'condition'}=${status ?? 'Unknown'}${reason ? ` (${reason})` : ''}${message ? `: ${message}` : ''}`;
}
