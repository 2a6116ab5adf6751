import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Report } from '../../../src/diagnosis/report.js';
import { renderFleet } from '../../../src/output/fleet/index.js';
import { renderHtml } from '../../../src/output/html/index.js';
import { MIXED_FLEET } from '../../support/builders/many-clusters.js';
import { finding, incident, many, report, reportSaying, reportWith, step } from '../../support/builders/report.js';
import { scratchFile } from '../../support/cli.js';

function findChromium(): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
  if (!found) throw new Error(`These tests need one of ${names.join(', ')} on PATH.`);
  return found;
}

let browser: Browser;
beforeAll(async () => void (browser = await chromium.launch({ executablePath: findChromium() })));
afterAll(() => browser?.close());

/** Fails the test if the page logs an error, breaks its policy, or asks for anything. */
async function open(shown: Report | string, options: BrowserContextOptions = {}): Promise<Page> {
  const address = pathToFileURL(scratchFile('report.html', typeof shown === 'string' ? shown : renderHtml(shown))).href;
  const page = await browser.newPage({ offline: true, permissions: ['clipboard-read', 'clipboard-write'], ...options });
  // The test has a time limit of its own.
  page.setDefaultTimeout(0);
  const complaints: string[] = [];
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('request', (request) => request.url() !== address && complaints.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(complaints).toEqual([]);
  });
  await page.goto(address);
  return page;
}

const COMMAND = `kubectl patch node n1 -p '{"a":"<&>"}'`;
const down = finding('node-down', 'n1', { severity: 'critical', remediation: [step('safe', COMMAND)] });
const loops = ['tenant-a/db', 'tenant-b/db'].map((path) => finding('release-loop', path, { causes: [down] }));
const notice = incident([finding('release-suspended', 'tenant-a/vpn', { severity: 'info' })]);
const MIXED = report([
  incident([down, ...loops], { contributesTo: [notice.incident.id] }),
  incident([finding('release-loop', 'tenant-ab/web')]),
  notice,
]);

const titles = (page: Page) => page.locator('.incident:visible h3').allTextContents();
const background = (page: Page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

describe('the HTML page in Chromium', () => {
  it('filters by severity, tenant and words', async () => {
    const page = await open(MIXED);
    await page.getByLabel('Tenant', { exact: true }).selectOption('tenant-a');
    expect(await titles(page)).toEqual([down.summary, notice.incident.title]);
    expect(await page.locator('.finding:visible > summary').allTextContents()).toEqual([
      `▲ warning ${loops[0].summary}`,
    ]);
    await page.getByRole('checkbox', { name: 'Critical' }).uncheck();
    expect(await titles(page)).toEqual([notice.incident.title]);
    await page.getByRole('searchbox').fill('WEB');
    expect(await page.locator('#shown').textContent()).toBe('Incidents that match: 0 of 3.');
    await page.getByLabel('Tenant', { exact: true }).selectOption('');
    expect(await titles(page)).toEqual(['tenant-ab/web has release-loop.']);
  });

  it("searches only the chosen tenant's rows, and corrects the counts", async () => {
    const members = ['tenant-a/one', 'tenant-a/two', 'tenant-b/three'].map((path) => finding('release-loop', path));
    const remediation = [step('safe', 'kubectl patch one two three')];
    const page = await open(report([incident(members, { title: 'They loop.', remediation })]));
    const counts = () => page.locator('.toggle.warning b, h4 .count').allTextContents();
    await page.getByLabel('Tenant', { exact: true }).selectOption('tenant-a');
    expect(await counts()).toEqual(['1', '2 of 3']);
    await page.getByRole('searchbox').fill('two');
    expect(await counts()).toEqual(['1', '1 of 3']);
    await page.getByRole('searchbox').fill('three');
    expect([await titles(page), (await counts())[0]]).toEqual([[], '0']);
  });

  it('finds an object by kind and name, opens and marks it, and does not find a button', async () => {
    const page = await open(MIXED);
    const { kind } = notice.findings[0].resource;
    for (const words of [`${kind}/vpn`, `${kind} vpn`]) {
      await page.getByRole('searchbox').fill(words);
      expect(await titles(page)).toEqual([notice.incident.title]);
    }
    expect(await page.getByText('A fact about vpn.').locator('mark:visible').allTextContents()).toEqual(['vpn']);
    await page.getByRole('searchbox').fill('copy');
    expect([await titles(page), await page.locator('mark').count()]).toEqual([[], 0]);
  });

  it('links an incident to itself, and a blocker to its incident', async () => {
    const blockers = {
      title: 'Blockers',
      type: 'lines',
      lines: ['- [warning] The VPN.'],
      findings: notice.incident.findings,
    };
    const page = await open({ ...MIXED, sections: [blockers] });
    const { id } = notice.incident;
    expect(await page.getByRole('link', { name: id }).getAttribute('href')).toBe(`#incident-${id}`);
    expect(await page.locator('.panel li').first().textContent()).toBe('▲ warning The VPN.');
    await page.getByRole('link', { name: 'The VPN.' }).click();
    expect(await page.getByText('A fact about vpn.').isVisible()).toBe(true);
  });

  it('prints the fix of a collapsed incident', async () => {
    const page = await open(MIXED);
    await page.getByRole('button', { name: 'Collapse all' }).click();
    await page.emulateMedia({ media: 'print' });
    expect(await page.getByText(COMMAND).evaluate((code) => code.checkVisibility())).toBe(true);
  });

  it('keeps every cell and a long check id readable on a phone', async () => {
    const check = 'upgrade-opensearch-securityconfig-host';
    const columns = { Release: 'vm-instance-with-a-long-name', Revision: '137', Cause: 'the address is pinned' };
    const members = ['tenant-a/one', 'tenant-b/two'].map((path) => finding(check, path, { columns }));
    const page = await open(report([incident(members)]), { viewport: { width: 390, height: 800 } });
    const boxesOf = (selector) =>
      page.locator(selector).evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
    const cells = await boxesOf('td > div');
    expect([cells.length, cells.filter(({ right, width }) => right > 390 || width < 150)]).toEqual([8, []]);
    const [[caption], [frame]] = [await boxesOf('.root:visible .caption'), await boxesOf('.root:visible > rect')];
    expect(caption.right).toBeLessThan(frame.right - 8);
    expect(await page.locator('.root:visible .caption').first().textContent()).toContain(check);
  });

  it('copies a command exactly, by keyboard alone', async () => {
    const page = await open(MIXED);
    const focused = page.locator('button.copy:focus');
    for (let presses = 0; presses < 20 && (await focused.count()) === 0; presses++) await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'Copied' }).waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(COMMAND);
  });

  it('opens the incident that a link leads to', async () => {
    const page = await open(MIXED);
    await page.getByRole('link', { name: notice.incident.title }).click();
    expect(await page.getByText('A fact about vpn.').isVisible()).toBe(true);
  });

  it("follows the system's theme until the button is pressed", async () => {
    const [light, dark] = [await open(MIXED), await open(MIXED, { colorScheme: 'dark' })];
    expect(await background(light)).not.toBe(await background(dark));
    await dark.getByRole('button', { name: 'Light' }).click();
    expect(await background(dark)).toBe(await background(light));
  });

  it.each([320, 768, 1280])('draws one picture and does not scroll sideways at %ipx', async (width) => {
    const page = await open(reportSaying('a-very-long-name'.repeat(16)), { viewport: { width, height: 800 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    expect(await page.locator('.incident').first().getByRole('img', { name: 'Chain of causes' }).count()).toBe(1);
  });

  it('shows hostile text as text', async () => {
    const text = '</title></script>"><img src=x onerror="console.log(1)">';
    const page = await open(reportSaying(text));
    await page.getByLabel('Tenant', { exact: true }).selectOption(text);
    expect(await titles(page)).toEqual([text, text]);
    expect(await page.locator('img').count()).toBe(0);
  });

  it('is readable without scripts, and then has no dead controls', async () => {
    const page = await open(MIXED, { javaScriptEnabled: false });
    expect(await page.getByText(COMMAND).isVisible()).toBe(true);
    expect(await page.locator('button:visible').count()).toBe(0);
  });

  it('finds one among 2,000 findings, as many incidents or as one', async () => {
    const findings = many(2000, (at) => finding('release-loop', `tenant-${at % 100}/db${at}x`));
    for (const [shown, row] of [
      [reportWith(...findings), '.incident:not([hidden])'],
      [report([incident(findings)]), 'tbody tr:not([hidden])'],
    ] as const) {
      const page = await open(shown);
      await page.locator('#tenant').selectOption('tenant-7');
      expect(await page.locator(row).count()).toBe(20);
      await page.locator('#search').fill('db1907x');
      expect(await page.locator(row).allTextContents()).toEqual([expect.stringContaining('db1907x')]);
    }
  });
});

describe("a fleet's page in Chromium", () => {
  it.each([390, 1280])("fits %i px, and leads from a shared incident to one cluster's own command", async (width) => {
    const page = await open(await renderFleet(MIXED_FLEET, 'html'), { viewport: { width, height: 800 } });
    await page.getByRole('link', { name: 'fra aaaaaa' }).click();
    await page.locator('details[open]').getByRole('button', { name: 'Copy' }).click();
    await page.getByRole('button', { name: 'Copied' }).waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^kubectl --context fra /);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  });
});
