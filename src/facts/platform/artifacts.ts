import { ArtifactGenerator, ExternalArtifact, OCIRepository } from '../../resources/kinds/flux-sources.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { annotationOf, isDeleting, keyOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import { chartSourceOf, stateOf } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

/** The reason of the Ready=False that makes source-watcher rebuild. It marks a request, not a failure. */
export const FORCED = 'SourceWatcherRecoveryForced';
/** Tells the remedy's marker from the operator's. */
export const MANUAL = 'manual rebuild';

export const GENERATORS = [need(ArtifactGenerator), need(ArtifactGenerator, { namespace: SYSTEM_NAMESPACE })];
/** What `unusableArtifacts` reads. */
export const ARTIFACT_USE = [
  need(ExternalArtifact),
  need(ExternalArtifact, { namespace: SYSTEM_NAMESPACE }),
  need(HelmRelease),
];

export const isSwitchedOff = (generator: ArtifactGenerator): boolean =>
  isDeleting(generator) ||
  annotationOf(generator, 'source.extensions.fluxcd.io/reconcile')?.toLowerCase() === 'disabled';

export const builtBy = (generator: ArtifactGenerator): number => generator.status?.inventory?.length ?? 0;

const awaited = derived(
  (snapshot) =>
    new Set(
      snapshot.all(HelmRelease).flatMap((release) => {
        const source = stateOf(release) === 'source' && chartSourceOf(release);
        return source ? keyOf(source) : [];
      }),
    ),
);

/** A generator's artifacts that do not exist, have no content, or that a release fails to load. */
export function unusableArtifacts(snapshot: Snapshot, { spec, metadata, status }: ArtifactGenerator): ObjectRef[] {
  const { namespace } = metadata;
  const built = new Set(status?.inventory?.map(({ name }) => name));
  return (spec?.artifacts ?? []).flatMap(({ name }) => {
    if (!name) return [];
    const ref = ExternalArtifact.ref(namespace, name);
    const artifact = snapshot.get(ExternalArtifact, namespace, name);
    const hasContent = artifact ? artifact.status?.artifact : built.has(name);
    return hasContent && !awaited(snapshot).has(keyOf(ref)) ? [] : ref;
  });
}

export const sourcesOf = ({ spec, metadata }: ArtifactGenerator): ObjectRef[] =>
  (spec?.sources ?? []).flatMap(({ kind, name, namespace = metadata.namespace }) =>
    kind && name ? { apiVersion: OCIRepository.apiVersion, kind, namespace, name } : [],
  );
