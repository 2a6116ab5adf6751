import { groupBy } from '../../support/collections.js';
import { markup } from '../markup.js';
import type { Markup } from '../markup.js';
import { SIGNS } from '../wording.js';
import type { Link } from './chain.js';

interface Place {
  readonly x: number;
  readonly y: number;
}

interface Layout {
  readonly places: ReadonlyMap<Link, Place>;
  /** An SVG path that ends at the effect's left edge. */
  readonly route: (cause: Place, effect: Place) => string;
}

const BOX = { width: 232, height: 68 };
const GAP = { across: 40, down: 20, indent: 22 };
const MARGIN = 10;
const MOST_COLUMNS = 4;
const ROW = BOX.height + GAP.down;
const COLUMN = BOX.width + GAP.across;

/** Levels side by side. An arrow with a box in its way runs between the rows. */
function across(links: readonly Link[]): Layout {
  const levels = [...groupBy(links, ({ level }) => level).values()];
  const places = levels.flatMap((level, column) =>
    level.map((link, row) => [link, { x: column * COLUMN, y: row * ROW }] as const),
  );
  const bend = (x: number, from: number, to: number) =>
    `C${x + GAP.across / 2} ${from} ${x + 8} ${to} ${x + GAP.across - 10} ${to}h10`;
  return {
    places: new Map(places),
    route(cause, effect) {
      const [x, from, to] = [cause.x + BOX.width, cause.y + BOX.height / 2, effect.y + BOX.height / 2];
      if (effect.x - cause.x === COLUMN) return `M${x} ${from}${bend(x, from, to)}`;
      const isBlocked = places.some(([, other]) => other.y === cause.y && other.x > cause.x && other.x < effect.x);
      const lane = isBlocked ? Math.max(cause.y, effect.y, ROW) - GAP.down / 2 : from;
      const turn = effect.x - GAP.across;
      return `M${x} ${from}${bend(x, from, lane)}H${turn}${bend(turn, lane, to)}`;
    },
  };
}

/** A box a row, each under its last cause and indented like a tree. */
function down(links: readonly Link[]): Layout {
  const effects = groupBy(links, ({ causes }) => causes.toSorted((a, b) => a.level - b.level).at(-1) ?? null);
  const places = new Map<Link, Place>();
  const place = (link: Link) => {
    if (places.has(link) || !link.causes.every((cause) => places.has(cause))) return;
    places.set(link, { x: link.level * GAP.indent, y: places.size * ROW });
    effects.get(link)?.forEach(place);
  };
  links.forEach(place);
  return {
    places,
    route(cause, effect) {
      const y = effect.y + BOX.height / 2;
      const isBlocked = [...places.values()].some(
        (other) => other.y > cause.y && other.y < effect.y && other.x <= cause.x,
      );
      const bottom = cause.y + BOX.height;
      const start = isBlocked ? `M${cause.x} ${bottom - 12}h-6` : `M${cause.x + 7} ${bottom}`;
      return `${start}V${y - 5}q0 5 5 5H${effect.x}`;
    },
  };
}

/** Cuts the middle, as generated names differ at their ends. */
function fit(text: string, length: number): string {
  const letters = [...text];
  const half = Math.floor((length - 1) / 2);
  return letters.length > length ? `${letters.slice(0, half).join('')}…${letters.slice(-half).join('')}` : text;
}

/** Fonts differ, so text that might not fit is told how wide to be. */
const squeezed = (text: string, roomy: number) =>
  text.length > roomy && markup` textLength="${BOX.width - 24}" lengthAdjust="spacingAndGlyphs"`;

function box(link: Link, { x, y }: Place): Markup {
  const { level, tone, caption, name, detail, tooltip, findings } = link;
  const shape = markup`width="${BOX.width}" height="${BOX.height}" rx="8"`;
  return markup`<g class="box ${tone}${level === 0 && ' root'}" transform="translate(${x} ${y})">
    <title>${tooltip}</title>
    ${findings.length > 1 && markup`<rect x="4" y="4" ${shape}/>`}<rect ${shape}/>
    <svg width="${BOX.width - 6}" height="${BOX.height}">
      <text class="caption" x="12" y="21"${squeezed(caption, 25)}>${tone !== 'reach' && `${SIGNS[tone]} `}${fit(caption, 48)}</text>
      <text class="name" x="12" y="40">${fit(name, 27)}</text>
      <text class="detail" x="12" y="57">${fit(detail, 37)}</text>
    </svg>
    ${level === 0 && markup`<rect class="tag" x="142" y="-8" width="82" height="16" rx="8"/><text class="tag" x="183" y="3.5">ROOT CAUSE</text>`}
  </g>`;
}

function draw({ places, route }: Layout, label: string, kind: string): Markup {
  const width = Math.max(...[...places.values()].map(({ x }) => x)) + BOX.width + 2 * MARGIN;
  const height = Math.max(...[...places.values()].map(({ y }) => y)) + BOX.height + 2 * MARGIN + GAP.down / 4;
  const arrows = [...places].flatMap(([link, place]) =>
    link.causes.map(
      (cause) =>
        markup`<path class="arrow${link.tone === 'reach' && ' reach'}" d="${route(places.get(cause) ?? place, place)}"/>`,
    ),
  );
  const heads = [...places].map(
    ([link, { x, y }]) =>
      link.causes.length > 0 && markup`<path class="head" d="M${x} ${y + BOX.height / 2}l-8-4.5v9z"/>`,
  );
  return markup`<svg class="chain ${kind}" role="img" aria-label="${label}" width="${width}" height="${height}" viewBox="${-MARGIN} ${-MARGIN} ${width} ${height}">
    ${arrows}${heads}${[...places].map(([link, place]) => box(link, place))}
  </svg>`;
}

/** The chain drawn across for wide screens and downwards for narrow ones, or when it is long. */
export function picture(links: readonly Link[]): Markup {
  const levels = [...groupBy(links, ({ level }) => level).values()];
  const steps = levels.map((level) => level.map(({ caption, name }) => `${caption} ${name}`).join(', '));
  const label = `Chain of causes: ${steps.join('; then ')}`;
  if (levels.length === 1 || levels.length > MOST_COLUMNS) return draw(down(links), label, 'only');
  return markup`${draw(across(links), label, 'wide')}${draw(down(links), label, 'narrow')}`;
}
