import type { FleetReport } from '../../diagnosis/fleet.js';
import { PLAIN } from '../options.js';
import type { RenderOptions } from '../options.js';

type Renderer = (fleet: FleetReport, options: RenderOptions) => string;

const RENDERERS = {
  text: async () => (await import('./text.js')).fleetText,
  json: async () => (await import('../json.js')).renderJson,
  yaml: async () => (await import('../yaml.js')).renderYaml,
  markdown: async () => (await import('./markdown.js')).fleetMarkdown,
  html: async () => (await import('./html.js')).fleetHtml,
} satisfies Record<string, () => Promise<Renderer>>;

export type FleetFormat = keyof typeof RENDERERS;
export const FLEET_FORMATS = Object.keys(RENDERERS) as FleetFormat[];

export async function renderFleet(fleet: FleetReport, format: FleetFormat, options = PLAIN): Promise<string> {
  const renderer: Renderer = await RENDERERS[format]();
  return renderer(fleet, options);
}
