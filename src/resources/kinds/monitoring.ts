import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { CONDITION, status } from '../object.js';
import { flag, number, text } from '../shape.js';

const ofVictoria = (kind: string, version = 'v1beta1') =>
  defineKind({
    apiVersion: `operator.victoriametrics.com/${version}`,
    kind,
    plural: `${kind.toLowerCase()}s`,
    keepsWriters: true,
    // Newer operators keep a copy of the spec in the status, with whatever credentials it holds.
    fields: { status: { conditions: [CONDITION], observedGeneration: number, updateStatus: text, reason: text } },
  });
export type VictoriaObject = ObjectOf<ReturnType<typeof ofVictoria>>;

export const VICTORIA_SERVERS = [
  ...['VMCluster', 'VMAgent', 'VMAlert', 'VMAlertmanager'].map((kind) => ofVictoria(kind)),
  ofVictoria('VLCluster', 'v1'),
];
export const VICTORIA_SETTINGS = ['VMRule', 'VMServiceScrape', 'VMPodScrape', 'VMNodeScrape'].map((kind) =>
  ofVictoria(kind),
);

export const Grafana = defineKind({
  apiVersion: 'grafana.integreatly.org/v1beta1',
  kind: 'Grafana',
  plural: 'grafanas',
  keepsWriters: true,
  fields: { status: status({ stage: text, stageStatus: text, lastMessage: text }) },
});

export const GRAFANA_CONTENT = ['GrafanaDashboard', 'GrafanaDatasource'].map((kind) =>
  defineKind({
    apiVersion: Grafana.apiVersion,
    kind,
    plural: `${kind.toLowerCase()}s`,
    keepsWriters: true,
    // The rest is a compressed copy of the dashboard.
    fields: { status: { conditions: [CONDITION], NoMatchingInstances: flag, lastMessage: text, hash: text } },
  }),
);
