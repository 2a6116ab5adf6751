import { FILTERS } from './filters.js';

/** The page's script. It is a constant, so its hash can be in the policy; it reads text and never writes markup. */
export const BEHAVIOUR = `
'use strict';
const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
root.classList.add('scripted');

const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const isDark = () => (root.dataset.theme ? root.dataset.theme === 'dark' : prefersDark.matches);
const nameTheme = () => (byId('theme').textContent = isDark() ? 'Light' : 'Dark');
prefersDark.addEventListener('change', nameTheme);
byId('theme').addEventListener('click', () => {
  root.dataset.theme = isDark() ? 'light' : 'dark';
  nameTheme();
});
nameTheme();

async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    return true;
  } catch {
    // Pages served over plain HTTP have no clipboard API.
    getSelection().selectAllChildren(code);
    return document.execCommand('copy');
  }
}

document.addEventListener('click', async ({ target }) => {
  if (!target.matches('button.copy')) return;
  const outcome = (await copy(target.parentNode.querySelector('code'))) ? 'Copied' : 'Selected';
  target.textContent = byId('said').textContent = outcome;
  setTimeout(() => {
    target.textContent = 'Copy';
    byId('said').textContent = '';
  }, 1500);
});

const incidents = all('.incident');
${FILTERS}
function reveal(hash) {
  const incident = byId(hash.slice(1));
  if (!incidents.includes(incident)) return;
  incident.hidden = false;
  incident.open = true;
  incident.scrollIntoView();
}

// On paper nothing can be unfolded.
let foldedBeforePrint = [];
addEventListener('beforeprint', () => {
  foldedBeforePrint = incidents.filter((incident) => !incident.open);
  for (const incident of foldedBeforePrint) incident.open = true;
});
addEventListener('afterprint', () => foldedBeforePrint.forEach((incident) => (incident.open = false)));

if (incidents.length > 0) {
  document.querySelector('.filters').addEventListener('input', filter);
  byId('fold').addEventListener('click', ({ target }) => {
    const opens = target.textContent === 'Expand all';
    for (const incident of incidents) incident.open = opens;
    target.textContent = opens ? 'Collapse all' : 'Expand all';
  });
  document.addEventListener('click', ({ target }) => target.closest('a') && reveal(target.closest('a').hash));
  addEventListener('hashchange', () => reveal(location.hash));
  reveal(location.hash);
}
`;
