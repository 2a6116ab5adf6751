import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { flag, open, text } from '../shape.js';

const REFERENCE = { apiVersion: text, kind: text, name: text, namespace: text } as const;

const source = (kind: string, plural: string) =>
  defineKind({
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind,
    plural,
    fields: {
      spec: {
        url: text,
        type: text,
        suspend: flag,
        interval: text,
        chart: text,
        sourceRef: REFERENCE,
        ref: { branch: text, tag: text, semver: text, digest: text, commit: text },
      },
      status: status({ artifact: open({ revision: text, digest: text, lastUpdateTime: text }) }),
    },
  });

export const ExternalArtifact = source('ExternalArtifact', 'externalartifacts');
export const OCIRepository = source('OCIRepository', 'ocirepositories');
export const GitRepository = source('GitRepository', 'gitrepositories');
export const HelmRepository = source('HelmRepository', 'helmrepositories');
export const HelmChart = source('HelmChart', 'helmcharts');
export type Source = ObjectOf<typeof ExternalArtifact>;

export const SOURCE_KINDS = [ExternalArtifact, OCIRepository, GitRepository, HelmRepository, HelmChart];

export const ArtifactGenerator = defineKind({
  apiVersion: 'source.extensions.fluxcd.io/v1beta1',
  kind: 'ArtifactGenerator',
  plural: 'artifactgenerators',
  fields: {
    spec: { sources: [{ ...REFERENCE, alias: text }], artifacts: [{ name: text }] },
    status: status({
      inventory: [open({ name: text, namespace: text })],
      observedSourcesDigest: text,
      lastHandledReconcileAt: text,
    }),
  },
});
export type ArtifactGenerator = ObjectOf<typeof ArtifactGenerator>;
