import type { KubeObject } from '../../resources/object.js';
import { compareText } from '../../support/collections.js';

export const newestFirst = (a: KubeObject, b: KubeObject): number =>
  compareText(b.metadata.creationTimestamp ?? '', a.metadata.creationTimestamp ?? '');
