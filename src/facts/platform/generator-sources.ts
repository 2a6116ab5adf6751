import { OCIRepository } from '../../resources/kinds/flux-sources.js';
import type { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import type { ObjectRef } from '../../resources/object.js';

export const sourcesOf = ({ spec, metadata }: ArtifactGenerator): ObjectRef[] =>
  (spec?.sources ?? []).flatMap(({ kind, name, namespace = metadata.namespace }) =>
    kind && name ? { apiVersion: OCIRepository.apiVersion, kind, namespace, name } : [],
  );
