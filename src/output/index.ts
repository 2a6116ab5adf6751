import type { FailOn, Report } from '../diagnosis/report.js';

export interface RenderOptions {
  readonly verbose: boolean;
  readonly color: boolean;
  readonly width: number;
  /** For formats that tell failures from other findings. */
  readonly failOn?: FailOn;
  /** `cozy doctor show ID` with the flags that reach the same cluster. */
  readonly showCommand?: string;
}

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

export const PLAIN: RenderOptions = { verbose: false, color: false, width: 80 };

export async function render(report: Report, format: Format, options = PLAIN): Promise<string> {
  const renderer: Renderer = await RENDERERS[format]();
  return renderer(report, options);
}
