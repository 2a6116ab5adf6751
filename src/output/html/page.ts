import { createHash } from 'node:crypto';
import { lines, markup, trusted } from '../markup.js';
import type { Content } from '../markup.js';
import { BEHAVIOUR } from './behaviour.js';
import { STYLE } from './style.js';

const hashOf = (source: string) => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

// Nothing may load, and only our own style and script may run, even if text were ever to escape its quoting.
const POLICY = `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(BEHAVIOUR)}; img-src data:; base-uri 'none'; form-action 'none'`;

interface PageParts {
  readonly name: string;
  readonly verdict: string;
  readonly scope: string;
  readonly body: Content;
}

export function htmlPage({ name, verdict, scope, body }: PageParts): string {
  return lines([
    markup`<!doctype html><html lang="en"><head><meta charset="utf-8">`,
    markup`<meta http-equiv="Content-Security-Policy" content="${trusted(POLICY)}">`,
    markup`<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">`,
    markup`<title>${name}: ${verdict} · cozy doctor</title>`,
    markup`<style>${trusted(STYLE)}</style></head><body>`,
    markup`<header><div><h1><span>cozy doctor</span> ${name}</h1><p class="muted">${scope}</p></div>
      <button type="button" id="theme" class="needs-script">Dark</button></header>`,
    markup`<main>${body}</main>`,
    markup`<div id="said" class="unseen" role="status"></div><script>${trusted(BEHAVIOUR)}</script></body></html>`,
    '',
  ]).source;
}
