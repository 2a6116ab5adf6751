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
const texts = new Map();
function mentions(element, words) {
  if (words.length === 0) return true;
  if (!texts.has(element)) texts.set(element, element.textContent.toLowerCase());
  return words.every((word) => texts.get(element).includes(word));
}

// What belongs to no tenant stays: it is often the cause. A search narrows a list only if it finds something in it.
function narrow(members, tenant, words) {
  const belongs = (member) => !tenant || (member.dataset.tenant ?? tenant) === tenant;
  const searched = members.some((member) => belongs(member) && mentions(member, words)) ? words : [];
  for (const member of members) member.hidden = !belongs(member) || !mentions(member, searched);
}

function filter() {
  const severities = all('[name=severity]:checked').map((box) => box.value);
  const tenant = byId('tenant').value;
  const words = byId('search').value.toLowerCase().split(' ').filter(Boolean);
  for (const incident of incidents) {
    incident.hidden =
      !severities.includes(incident.dataset.severity) ||
      (tenant !== '' && !JSON.parse(incident.dataset.tenants).includes(tenant)) ||
      !mentions(incident, words);
    if (incident.hidden) continue;
    for (const members of ['tbody tr', '.finding']) narrow(all(members, incident), tenant, words);
  }
  const shown = incidents.filter((incident) => !incident.hidden).length;
  const isFiltered = shown < incidents.length || tenant || words.length > 0;
  byId('shown').textContent = isFiltered ? 'Incidents that match: ' + shown + ' of ' + incidents.length + '.' : '';
}

function reveal(hash) {
  const incident = byId(hash.slice(1));
  if (!incidents.includes(incident)) return;
  incident.hidden = false;
  incident.open = true;
  incident.scrollIntoView();
}

if (incidents.length > 0) {
  document.querySelector('.filters').addEventListener('input', filter);
  byId('fold').addEventListener('click', ({ target }) => {
    const opens = target.textContent === 'Expand all';
    for (const incident of incidents) incident.open = opens;
    target.textContent = opens ? 'Collapse all' : 'Expand all';
  });
  document.addEventListener('click', ({ target }) => target.matches('a') && reveal(target.hash));
  addEventListener('hashchange', () => reveal(location.hash));
  reveal(location.hash);
}
`;
