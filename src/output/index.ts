import type { Report } from '../diagnosis/report.js';
import { PLAIN } from './options.js';
import type { RenderOptions } from './options.js';

type Renderer = (report: Report, options: RenderOptions) => string;

// Each format is loaded only when it is asked for.
const RENDERERS = {
  text: async () => (await import('./text/index.js')).renderText,
  json: async () => (await import('./json.js')).renderJson,
  yaml: async () => (await import('./yaml.js')).renderYaml,
  markdown: async () => (await import('./markdown/index.js')).renderMarkdown,
  html: async () => (await import('./html/index.js')).renderHtml,
  junit: async () => (await import('./junit.js')).renderJunit,
  prometheus: async () => (await import('./prometheus.js')).renderPrometheus,
  script: async () => (await import('./script/index.js')).renderScript,
} satisfies Record<string, () => Promise<Renderer>>;

export type Format = keyof typeof RENDERERS;
export const FORMATS = Object.keys(RENDERERS) as Format[];

export async function render(report: Report, format: Format, options = PLAIN): Promise<string> {
  const renderer: Renderer = await RENDERERS[format]();
  return renderer(report, options);
}
