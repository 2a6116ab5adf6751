import type { HelmRelease } from '../../resources/kinds/helm-release.js';

export const UNKNOWN_TO_THE_SERVER =
  /no matches for kind|ensure CRDs are installed first|field not declared in schema|strict decoding error|unknown field/;

/** Helm updates a chart's crds/ folder only when told to. Only an upgrade can have skipped it. */
export const mayHaveSkippedCrds = (release: HelmRelease, message: string): boolean =>
  UNKNOWN_TO_THE_SERVER.test(message) &&
  /^Helm upgrade failed/.test(message) &&
  release.spec?.upgrade?.crds !== 'CreateReplace';
