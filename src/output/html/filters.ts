/** The part of the page's script that filters and searches. It uses `all`, `byId` and `incidents`. */
export const FILTERS = `
const MOST_MARKS = 500;
const MOST_OPENED = 20;
const MEMBERS = 'tbody tr, .finding';

function textNodesIn(element) {
  const isControl = (node) => node.matches?.('button, svg, .count, .unsearched');
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT, (node) =>
    isControl(node) ? NodeFilter.FILTER_REJECT : node.data ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

const texts = new Map();
function textOf(element) {
  if (!texts.has(element)) {
    const aliases = [element, ...all('[data-names]', element)].map((one) => one.dataset.names ?? '');
    texts.set(element, [...textNodesIn(element).map((node) => node.data), ...aliases].join(' ').toLowerCase());
  }
  return texts.get(element);
}

const mentions = (elements, words) => words.every((word) => elements.some((one) => textOf(one).includes(word)));

function unmark() {
  const parents = new Set();
  for (const mark of all('mark')) {
    parents.add(mark.parentNode);
    mark.replaceWith(mark.textContent);
  }
  for (const parent of parents) parent.normalize();
}

function markIn(parts, words, budget) {
  const nodes = new Set(parts.flatMap(textNodesIn).filter((node) => !node.parentNode.closest('[hidden]')));
  for (let node of nodes) {
    for (;;) {
      const text = node.data.toLowerCase();
      const [hit] = words.map((word) => [text.indexOf(word), word.length]).filter(([at]) => at >= 0).sort((a, b) => a[0] - b[0]);
      // A few letters change their length with their case, and would shift the mark.
      if (!hit || text.length !== node.data.length || budget.marks-- <= 0) break;
      const found = node.splitText(hit[0]);
      node = found.splitText(hit[1]);
      const mark = document.createElement('mark');
      found.replaceWith(mark);
      mark.append(found);
    }
  }
}

// What belongs to no tenant stays: it is often the cause. A search narrows a list only if it finds something in it.
function narrow(list, belongs, words) {
  const members = all(MEMBERS, list);
  const hits = new Set(words.length > 0 ? members.filter((one) => belongs(one) && mentions([one], words)) : []);
  for (const member of members) member.hidden = !belongs(member) || (hits.size > 0 && !hits.has(member));
  const shown = members.filter((member) => !member.hidden).length;
  list.querySelector('.count').textContent = shown < members.length ? shown + ' of ' + members.length : shown;
  return [...hits];
}

/** Where a search looks. The shared text of an incident of several tenants names the others' objects too. */
function searchedIn(incident, tenants, tenant) {
  if (!tenant || tenants.length === 1) return [incident];
  return [...all('h3, .id', incident), ...all(MEMBERS, incident).filter((one) => one.dataset.tenant === tenant)];
}

function filter() {
  const boxes = all('[name=severity]');
  const tenant = byId('tenant').value;
  const words = byId('search').value.toLowerCase().split(/\\s+/).filter(Boolean);
  const belongs = (member) => !tenant || (member.dataset.tenant ?? tenant) === tenant;
  const counts = new Map(boxes.map((box) => [box.value, 0]));
  const budget = { marks: MOST_MARKS };
  let shown = 0;
  unmark();
  for (const incident of incidents) {
    const { severity } = incident.dataset;
    const tenants = JSON.parse(incident.dataset.tenants);
    const parts = words.length > 0 ? searchedIn(incident, tenants, tenant) : [];
    const matches = (!tenant || tenants.includes(tenant)) && mentions(parts, words);
    if (matches) counts.set(severity, counts.get(severity) + 1);
    incident.hidden = !matches || !boxes.some((box) => box.checked && box.value === severity);
    if (incident.hidden) continue;
    const hits = all('.members', incident).flatMap((list) => narrow(list, belongs, words));
    if (++shown > MOST_OPENED || words.length === 0) continue;
    incident.open = true;
    for (const hit of hits.filter((one) => one.matches('.finding')).slice(0, MOST_OPENED)) hit.open = hit.parentNode.open = true;
    markIn(parts, words, budget);
  }
  for (const box of boxes) box.parentNode.querySelector('b').textContent = counts.get(box.value);
  const isFiltered = shown < incidents.length || tenant || words.length > 0;
  byId('shown').textContent = isFiltered ? 'Incidents that match: ' + shown + ' of ' + incidents.length + '.' : '';
}
`;
