const LIGHT = `color-scheme: light;
  --page: #f5f6f8; --card: #fff; --well: #f3f5f7; --line: #d9dee5; --ink: #1b212b; --muted: #566172; --link: #0b5cc4;
  --red: #b9202b; --red-wash: #fdeeee; --amber: #8a5700; --amber-wash: #fff5dc;
  --blue: #0b5cc4; --blue-wash: #eaf2fe; --green: #17703a; --green-wash: #e6f6ea;`;

const DARK = `color-scheme: dark;
  --page: #0f1319; --card: #181e27; --well: #10151c; --line: #303947; --ink: #e5e9ef; --muted: #9ba7b7; --link: #80b7ff;
  --red: #ff8d8a; --red-wash: #372024; --amber: #eebb55; --amber-wash: #322a18;
  --blue: #80b7ff; --blue-wash: #182a42; --green: #6fd18e; --green-wash: #162e20;`;

export const STYLE = `
:root { ${LIGHT} --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'Liberation Mono', monospace; }
@media screen and (prefers-color-scheme: dark) { :root:not([data-theme=light]) { ${DARK} } }
@media screen { :root[data-theme=dark] { ${DARK} } }
.critical, .destructive { --tone: var(--red); --wash: var(--red-wash); }
.warning, .disruptive { --tone: var(--amber); --wash: var(--amber-wash); }
.info { --tone: var(--blue); --wash: var(--blue-wash); }
.ok, .safe { --tone: var(--green); --wash: var(--green-wash); }
.unknown, .reach { --tone: var(--muted); --wash: var(--card); }

* { box-sizing: border-box; }
html { scroll-padding-top: 72px; }
body { max-width: 1180px; margin: 0 auto; padding: 20px 24px 48px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif; overflow-wrap: anywhere; }
h1, h2, h3, h4, p, figure, pre, ul, ol, dl, dd { margin: 0; }
a { color: var(--link); }
mark { border-radius: 2px; background: #ffe066; color: #1b212b; }
.id { font-family: var(--mono); }
.members > h4 { margin-bottom: 6px; }
code { font: 13px/1.55 var(--mono); }
summary, button, label { cursor: pointer; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
[hidden], :root:not(.scripted) .needs-script { display: none !important; }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.muted, .hint { color: var(--muted); font-size: 13px; }
button, select, input[type=search], .toggle { height: 34px; padding: 0 12px; border: 1px solid var(--line);
  border-radius: 8px; background: var(--card); color: inherit; font: inherit; font-size: 14px; white-space: nowrap; }
button:hover, .toggle:hover { border-color: var(--muted); }

header { display: flex; gap: 16px; justify-content: space-between; align-items: start; margin-bottom: 16px; }
h1 { font-size: 22px; line-height: 1.3; }
h1 span { margin-right: 4px; color: var(--muted); font-weight: 400; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; }
.verdict { display: flex; gap: 14px; align-items: center; padding: 14px 18px; border: 1px solid var(--tone);
  border-radius: 10px; background: var(--wash); }
.verdict .sign { font-size: 24px; }
.verdict strong { font-size: 18px; }
.sign { flex: none; color: var(--tone); font-weight: 700; }

.filters { position: sticky; top: 0; z-index: 2; display: flex; flex-wrap: wrap; gap: 8px; margin: -4px -4px 2px;
  padding: 10px 4px; background: var(--page); }
.toggles { display: flex; flex-wrap: wrap; gap: 8px; }
.toggle { display: flex; gap: 7px; align-items: center; }
.toggle input { margin: 0; accent-color: var(--tone); }
.toggle b { color: var(--tone); }
select { max-width: 240px; }
#search { flex: 1 1 140px; min-width: 0; }
#shown:not(:empty) { margin-bottom: 10px; }

.badge, .risk { display: inline-block; flex: none; padding: 1px 8px; border-radius: 6px; background: var(--wash);
  color: var(--tone); font-size: 12px; font-weight: 700; white-space: nowrap; }
.badge { text-align: center; text-transform: uppercase; letter-spacing: 0.03em; }
.incident, .panel { border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.incident { margin-bottom: 10px; border-left: 4px solid var(--tone); }
.incident:nth-child(n + 100):not([open]) { content-visibility: auto; contain-intrinsic-size: auto 70px; }
.incident > summary { display: grid; grid-template-columns: 104px minmax(0, 1fr) 12px; gap: 2px 12px; align-items: start;
  padding: 12px 18px; border-radius: 8px; list-style: none; }
.incident > summary::-webkit-details-marker { display: none; }
.incident > summary::after { content: ''; grid-area: 1 / 3; width: 8px; height: 8px; margin-top: 7px;
  border: solid var(--muted); border-width: 0 2px 2px 0; rotate: -45deg; }
.incident[open] > summary::after { rotate: 45deg; }
.incident > summary .badge { margin-top: 1px; }
.incident > summary .muted { grid-column: 2; }
h3 { font-size: 16px; line-height: 1.4; font-weight: 600; }
.body { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; padding: 14px 18px; border-top: 1px solid var(--line); }
h4, th, .findings > summary { color: var(--muted); font-size: 12px; font-weight: 700; text-transform: uppercase; letter-spacing: 0.05em; }
h4 { margin: 6px 0 -4px; }
.panel { padding: 14px 18px; }
.panel h2 { margin-bottom: 8px; font-size: 16px; }
.facts { padding-left: 20px; font-size: 14px; }
.facts li + li { margin-top: 3px; }

figure { padding: 14px 10px 6px; border-radius: 8px; background: var(--well); }
.chain { display: block; max-width: 100%; height: auto; }
.chain.narrow { display: none; }
.box rect { fill: var(--card); stroke: var(--tone); }
.box.root rect { fill: var(--wash); stroke-width: 1.75; }
.box.reach rect, .arrow.reach { stroke-dasharray: 4 3; }
.box .caption { fill: var(--tone); font-size: 11.5px; font-weight: 600; }
.box .name { fill: var(--ink); font: 700 13px var(--mono); }
.box .detail { fill: var(--muted); font-size: 11px; }
.box rect.tag { fill: var(--tone); stroke: none; }
.box text.tag { fill: var(--card); font-size: 9.5px; font-weight: 700; text-anchor: middle; }
.arrow { fill: none; stroke: var(--muted); stroke-width: 1.5; }
.head { fill: var(--muted); }

.scroll { overflow: auto; border: 1px solid var(--line); border-radius: 8px; }
.scroll.long { max-height: 218px; }
.panel .scroll.long { max-height: 420px; }
table { width: 100%; border-collapse: collapse; font-size: 13.5px; overflow-wrap: normal; }
th, td { padding: 6px 12px; text-align: left; vertical-align: top; }
th { position: sticky; top: 0; background: var(--well); white-space: nowrap; }
td { border-top: 1px solid var(--line); }
td:first-child { white-space: nowrap; }
dl { display: grid; grid-template-columns: fit-content(35%) minmax(0, 1fr); gap: 4px 20px; }
dt { color: var(--muted); }
.tree, .tree ul { padding: 0; list-style: none; }
.tree ul { margin-left: 6px; }
.tree ul > li { position: relative; padding: 3px 0 0 18px; border-left: 1px solid var(--muted); }
.tree ul > li:last-child { border-color: transparent; }
.tree ul > li::before { content: ''; position: absolute; top: 0; left: -1px; width: 13px; height: 15px;
  border: solid var(--muted); border-width: 0 0 1px 1px; }

.steps { padding-left: 24px; }
.steps li + li { margin-top: 10px; }
.steps li::marker { color: var(--muted); font-weight: 600; }
.command { display: flex; gap: 8px; align-items: start; margin-top: 5px; padding: 5px 5px 5px 12px;
  border: 1px solid var(--line); border-radius: 8px; background: var(--well); }
.command pre { flex: 1; min-width: 0; padding: 3px 0; line-height: 1; white-space: pre-wrap; }
.copy { flex: none; min-width: 66px; height: 26px; padding: 0 8px; border-radius: 6px; font-size: 12.5px; }
.findings > summary { padding: 6px 0; }
.finding { border-top: 1px solid var(--line); font-size: 14px; }
.finding > summary { padding: 6px 0; }
.finding > div { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; padding: 0 0 12px 16px; }

@media (max-width: 900px) {
  .chain.wide { display: none; }
  .chain.narrow { display: block; }
}
@media (max-width: 640px) {
  body { padding: 14px 10px 32px; }
  .filters { position: static; }
  .toggle { padding: 0 8px; }
  select { flex: 1 1 100%; max-width: 100%; }
  .incident > summary { grid-template-columns: minmax(0, 1fr) 12px; padding: 12px; }
  .incident > summary::after { grid-area: 1 / 2; }
  .incident > summary .badge { justify-self: start; }
  .incident > summary h3, .incident > summary .muted { grid-column: 1 / -1; }
  .body, .panel { padding: 12px; }
  .command { flex-direction: column; }
  table, tbody, tr { display: block; }
  thead { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  tr { padding: 6px 10px; }
  tr + tr { border-top: 1px solid var(--line); }
  td, td:first-child { display: grid; grid-template-columns: 88px minmax(0, 1fr); gap: 8px; padding: 1px 0; border: 0;
    white-space: normal; overflow-wrap: anywhere; }
  td::before { content: attr(data-heading); color: var(--muted); }
  .scroll.long { max-height: 420px; }
  .copy { align-self: end; }
}
@media print {
  .needs-script { display: none !important; }
  .scroll.long, .panel .scroll.long { max-height: none; }
  .incident { content-visibility: visible !important; }
  .incident::details-content { content-visibility: visible; }
  figure, .command { break-inside: avoid; }
}
`;
