import { isRecord } from '../../support/collections.js';
import { LABEL_SELECTOR } from '../selectors.js';
import { annotations, flag, freeForm, labels, mapOf, number, open, reduced, scalar, text } from '../shape.js';
import type { Infer } from '../shape.js';

const NAMED_FLAGS = /^--(watch-label-selector|concurrent|watch-all-namespaces|feature-gates)(=|$)/;
const TAKES_NEXT_WORD = /^--(watch-label-selector|concurrent)$/;
// The address that OpenSearch's securityconfig script polls.
const SERVICE_URL = /https:\/\/[a-z0-9-]+\.[a-z0-9-]+\.svc\.[a-z0-9.-]+:\d+/;

function namedArguments(raw: unknown): string[] | undefined {
  if (!Array.isArray(raw)) return undefined;
  const words = raw.filter((word) => typeof word === 'string');
  const kept = words.flatMap((word, index) => {
    if (TAKES_NEXT_WORD.test(word)) return `${word}=${words[index + 1] ?? ''}`;
    return NAMED_FLAGS.test(word) ? word : (SERVICE_URL.exec(word)?.[0] ?? []);
  });
  return kept.length > 0 ? kept : undefined;
}

const NAMED_VARIABLES = new Set(['COZYSTACK_VERSION', 'DNS_BASE', 'CURRENT_VERSION', 'TARGET_VERSION']);
// A Service's name and port, and nothing that could carry a credential.
const SERVICE_ADDRESS = /^[a-z][a-z0-9-]*(\.[a-z0-9-]+\.svc[a-z.]*)?:\d{2,5}$/;
const isAddress = ({ name, value }: Record<string, unknown>) =>
  typeof name === 'string' &&
  typeof value === 'string' &&
  /_(ADDR|ADDRESS|HOST|ENDPOINT)$/.test(name) &&
  SERVICE_ADDRESS.test(value);
const withNamedValue = (raw: unknown) =>
  isRecord(raw) && !NAMED_VARIABLES.has(raw.name as string) && !isAddress(raw) ? { name: raw.name } : raw;

export const RESOURCES = { requests: mapOf(scalar), limits: mapOf(scalar) } as const;

const words = freeForm(reduced(namedArguments, [text]));
const probe = freeForm({
  httpGet: {
    path: reduced((raw) => (typeof raw === 'string' ? raw.split('?')[0] : raw), text),
    port: scalar,
    scheme: text,
  },
  tcpSocket: { port: scalar },
  grpc: { port: scalar },
  initialDelaySeconds: number,
  periodSeconds: number,
  timeoutSeconds: number,
  failureThreshold: number,
});
const CONTAINER = {
  name: text,
  image: text,
  command: words,
  args: words,
  env: [freeForm(reduced(withNamedValue, { name: text, value: text }))],
  ports: [{ name: text, containerPort: number, protocol: text, hostPort: number }],
  resources: RESOURCES,
  restartPolicy: text,
  readinessProbe: probe,
  livenessProbe: probe,
  startupProbe: probe,
} as const;
export type Container = Infer<typeof CONTAINER>;

const REQUIREMENTS = LABEL_SELECTOR.matchExpressions;
export const NODE_SELECTOR = {
  nodeSelectorTerms: [{ matchExpressions: REQUIREMENTS, matchFields: REQUIREMENTS }],
} as const;
export type NodeSelector = Infer<typeof NODE_SELECTOR>;

// Preferences never keep a pod from a node, so only what is required is kept.
const POD_AFFINITY = {
  requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: LABEL_SELECTOR, topologyKey: text }],
} as const;

export const POD_SPEC = {
  nodeName: text,
  nodeSelector: labels,
  hostNetwork: flag,
  restartPolicy: text,
  serviceAccountName: text,
  priorityClassName: text,
  terminationGracePeriodSeconds: number,
  schedulingGates: [{ name: text }],
  schedulerName: text,
  tolerations: [open({ key: text, operator: text, value: text, effect: text })],
  affinity: {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: NODE_SELECTOR },
    podAffinity: POD_AFFINITY,
    podAntiAffinity: POD_AFFINITY,
  },
  topologySpreadConstraints: [{ topologyKey: text, maxSkew: number, whenUnsatisfiable: text }],
  overhead: mapOf(scalar),
  imagePullSecrets: [{ name: text }],
  containers: [CONTAINER],
  initContainers: [CONTAINER],
  volumes: [
    {
      name: text,
      persistentVolumeClaim: { claimName: text },
      ephemeral: {},
      secret: { secretName: text },
      configMap: { name: text },
      projected: { sources: [{ secret: { name: text } }] },
    },
  ],
} as const;

export const POD_TEMPLATE = { metadata: { labels, annotations: freeForm(annotations) }, spec: POD_SPEC } as const;

export const envOf = (container: Container | undefined, name: string): string | undefined =>
  container?.env?.find((variable) => variable.name === name)?.value;

/** The value of one of the flags that the projection keeps. The last one wins, as in Go. */
export const argumentOf = (container: Container | undefined, name: string): string | undefined =>
  [...(container?.command ?? []), ...(container?.args ?? [])]
    .findLast((word) => word.startsWith(`--${name}=`))
    ?.slice(name.length + 3);
