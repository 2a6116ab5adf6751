import type { Run } from '../../facts/run.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { storedApplications } from '../../snapshot/applications.js';
import type { StoredApplication } from '../../snapshot/applications.js';
import { definitionOf } from '../../snapshot/installation.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present, unique } from '../../support/collections.js';
import { lookUp } from './lookup.js';

/** The kind that a word such as `postgreses` or `vminstances.apps.cozystack.io` stands for. */
function kindMeantBy(word: string, snapshot: Snapshot): string | undefined {
  const wanted = word.toLowerCase().replace(/\.apps\.cozystack\.io$/, '');
  return unique(storedApplications(snapshot).map(({ kind }) => kind)).find((kind) => {
    const { singular, plural } = definitionOf(snapshot, kind)?.spec?.application ?? {};
    return present([kind, singular, plural, `${kind}s`, `${kind}es`]).some((one) => `${one}`.toLowerCase() === wanted);
  });
}

/** Takes KIND/NAME, a bare name or the release's name, each also after `NAMESPACE/`. */
export function findApplication(typed: string, run: Run): StoredApplication {
  const byRelease = new Map(storedApplications(run.snapshot).map((application) => [application.release, application]));
  const applicationOf = (release: HelmRelease) => byRelease.get(release) as StoredApplication;
  const namesOf = (release: HelmRelease) => {
    const { kind, name } = applicationOf(release);
    return [`${kind}/${name}`, name, release.metadata.name];
  };
  const spelled = typed.trim().replace(/[^/]+(?=\/[^/]*$)/, (word) => kindMeantBy(word, run.snapshot) ?? word);
  return applicationOf(
    lookUp(spelled, { noun: 'application', kind: HelmRelease, candidates: [...byRelease.keys()], namesOf }, run),
  );
}
