import { defineKind } from '../kind.js';
import { flag, text } from '../shape.js';

const REF = { kind: text, name: text, namespace: text } as const;

export const Kustomization = defineKind({
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  plural: 'kustomizations',
  fields: { spec: { suspend: flag, sourceRef: REF, dependsOn: [REF] } },
});
