import { mergePatch } from '../changes.js';
import type { Patch } from '../operation.js';

/** Writes an application's values, since Helm undoes an edit of what they render. It starts a Helm upgrade. */
export const setValues = (
  { kind, namespace, name }: { kind: string; namespace?: string; name: string },
  values: Readonly<Record<string, unknown>>,
): Patch => mergePatch({ apiVersion: 'apps.cozystack.io/v1alpha1', kind, namespace, name }, { spec: values });
