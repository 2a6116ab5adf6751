import { App } from './doctor/app.js';
import { Bundle } from './doctor/bundle.js';
import { Cluster } from './doctor/cluster.js';
import { Diff } from './doctor/diff.js';
import { Doctor } from './doctor/index.js';
import { Platform } from './doctor/platform.js';
import { Report } from './doctor/report.js';
import { Upgrade } from './doctor/upgrade.js';

export const COMMANDS = {
  doctor: Doctor,
  'doctor:app': App,
  'doctor:bundle': Bundle,
  'doctor:cluster': Cluster,
  'doctor:diff': Diff,
  'doctor:platform': Platform,
  'doctor:report': Report,
  'doctor:upgrade': Upgrade,
};
