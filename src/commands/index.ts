import { App } from './doctor/app.js';
import { Bundle } from './doctor/bundle.js';
import { Cluster } from './doctor/cluster.js';
import { Diff } from './doctor/diff.js';
import { Explain } from './doctor/explain.js';
import { Fix } from './doctor/fix.js';
import { Fleet } from './doctor/fleet.js';
import { Doctor } from './doctor/index.js';
import { Node } from './doctor/node.js';
import { Platform } from './doctor/platform.js';
import { Releases } from './doctor/releases.js';
import { Report } from './doctor/report.js';
import { Show } from './doctor/show.js';
import { Upgrade } from './doctor/upgrade.js';
import { Vm } from './doctor/vm.js';

export const COMMANDS = {
  doctor: Doctor,
  'doctor:app': App,
  'doctor:bundle': Bundle,
  'doctor:cluster': Cluster,
  'doctor:diff': Diff,
  'doctor:explain': Explain,
  'doctor:fix': Fix,
  'doctor:fleet': Fleet,
  'doctor:node': Node,
  'doctor:platform': Platform,
  'doctor:releases': Releases,
  'doctor:report': Report,
  'doctor:show': Show,
  'doctor:upgrade': Upgrade,
  'doctor:vm': Vm,
};
