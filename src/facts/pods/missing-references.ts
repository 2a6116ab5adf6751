import type { MissingReference } from './fault.js';

const KINDS: Readonly<Record<string, MissingReference['kind']>> = {
  secret: 'Secret',
  configmap: 'ConfigMap',
  serviceaccount: 'ServiceAccount',
};

/** What the kubelet or the API server says that a pod refers to in vain. */
export function missingIn(message = ''): MissingReference | undefined {
  const {
    kind = '',
    name,
    key,
  } = (
    /\b(?<kind>secret|configmap|serviceaccount)s? "(?<name>[^"]+)" not found/i.exec(message) ??
    /couldn't find key (?<key>\S+) in (?<kind>Secret|ConfigMap) [^/\s]+\/(?<name>[\w.-]+)/.exec(message)
  )?.groups ?? {};
  const known = KINDS[kind.toLowerCase()];
  return known && name ? { kind: known, name, key } : undefined;
}

export const describeMissing = ({ kind, name, key }: MissingReference): string =>
  key ? `its ${kind} ${name} has no key ${key}` : `its ${kind} ${name} does not exist`;
