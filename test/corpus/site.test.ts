// Sites of real projects in Chromium, served below a base path. Screenshots go to test-results/.
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { launchBrowser } from '../../scripts/editor/driver.mjs';
import { deadLinks, pagesOf, readSite } from '../plugins/site/support';
import { vwb } from '../support/programs';
import { corpora, openProject, repository } from '../support/project';

const BASE = '/some/base/';
const TYPES = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript' };
const LOOKS = {
  light: { colorScheme: 'light', width: 1400 },
  dark: { colorScheme: 'dark', width: 1400 },
  phone: { colorScheme: 'light', width: 375 },
};

let browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser?.close());

async function publish(project) {
  const out = join(project.root, '../site');
  expect(await vwb(project, ['site', out, '--allow-plugins'])).toMatchObject({ code: 0, stderr: '' });
  const site = readSite(out);
  expect(deadLinks(site)).toEqual([]);
  const server = createServer(({ url }, response) => {
    const address = decodeURIComponent(url).slice(BASE.length);
    if (!url.startsWith(BASE) || !(address in site)) return response.writeHead(404).end();
    response
      .setHeader('content-type', TYPES[extname(address)] ?? 'image/png')
      .end(readFileSync(join(out, address)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const base = `http://127.0.0.1:${server.address().port}${BASE}`;
  const page = await browser.newPage();
  const faults = [];
  page.on(
    'console',
    message => message.type() === 'error' && faults.push(`${page.url()}: ${message.text()}`),
  );
  page.on('pageerror', error => faults.push(`${page.url()}: ${error}`));
  page.on(
    'request',
    request =>
      /^(data|file):/.test(request.url()) || request.url().startsWith(base) || faults.push(request.url()),
  );
  onTestFinished(async () => {
    await page.close();
    server.close();
  });

  async function visit(address, look = 'light') {
    const { colorScheme, width } = LOOKS[look];
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 860 });
    await page.goto(base + address);
  }
  async function inspect(name) {
    await page.evaluate(`${axe.source}; undefined`);
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
    for (const { id, nodes } of violations.filter(({ impact }) => ['serious', 'critical'].includes(impact)))
      faults.push(`${name}: ${id}: ${nodes[0].html}`);
    if (await page.evaluate('document.documentElement.scrollWidth > innerWidth'))
      faults.push(`${name}: too wide`);
    await page.screenshot({ path: `${repository}test-results/site-${name}.png` });
  }
  async function search(words) {
    await page.getByRole('searchbox').fill(words);
    return page.locator('.site-results a');
  }
  return { out, site, page, faults, visit, inspect, search };
}

it('publishes the real vault', async () => {
  const project = await openProject({ copyFrom: `${corpora}/vector-vault` });
  const { out, site, page, faults, visit, inspect, search } = await publish(project);
  expect(pagesOf(site).filter(name => /^document\/[^/]+$/.test(name))).toHaveLength(163);
  for (const name of ['board', 'document/rfc/index', 'document/form-1']) await visit(`${name}.html`);

  await visit('dashboard/project-status.html', 'phone');
  await inspect('dashboard-phone');
  await visit('index.html');
  await inspect('vault-home');
  await page.getByRole('navigation', { name: 'Site' }).getByRole('link', { name: 'Project Status' }).click();
  await page.getByRole('main').getByRole('link', { name: 'Implement RFC 00025' }).click();
  await page.waitForURL(/task-45/);
  await visit('document/task-73.html', 'phone');
  await page.locator('.agent-prompt summary').first().click();
  expect(await page.locator('.agent-prompt pre').first().innerText()).toContain('Execute task `task 00073`');
  await inspect('vault-phone');
  await page.getByRole('button', { name: 'Menu' }).click();
  await page.getByRole('link', { name: 'Board' }).click();
  await page.waitForURL(/board/);

  await visit('document/adr-1.html', 'dark');
  await expect
    .poll(async () => (await search('cross-package wikil')).first().innerText())
    .toContain('Cross-Package');
  await inspect('vault-dark');

  await page.goto(pathToFileURL(join(out, 'document/adr-1.html')).href);
  await search('rfc-12');
  await page.keyboard.press('Enter');
  await page.waitForURL(/^file:.*\/document\/rfc-12.html$/);
  expect(faults).toEqual([]);
});

it("publishes an OpenSpec project, with a diagram, code, a query and a team's fences", async () => {
  const fences = {
    mermaid: 'flowchart LR\n  Import --> Review --> Report',
    ts: 'const rate = "7%"; // A comment',
    'vector-query': 'kind: openspec\ncolumns: [title, status]',
    endpoint: 'method: DELETE\npath: /loans/{id}\nsummary: Ends a loan.',
    'decision-matrix':
      'weights: { cost: 1, speed: 3 }\noptions: { SQLite: { cost: 5, speed: 1 }, Redis: { cost: 1, speed: 3 } }',
  };
  const text = Object.entries(fences).map(([language, body]) => `\`\`\`${language}\n${body}\n\`\`\``);
  const project = await openProject({
    copyFrom: `${corpora}/other-tools/openspec`,
    files: { 'tour.md': `# Tour\n\n導入の手順\n\n${text.join('\n\n')}\n` },
  });
  for (const id of ['endpoint', 'decision-matrix'])
    cpSync(`${repository}examples/plugins/${id}`, `${project.root}/.vector/plugins/${id}`, {
      recursive: true,
    });
  const { site, page, faults, visit, inspect, search } = await publish(project);
  expect(site).not.toHaveProperty(['assets/plugins/decision-matrix/index.js']);
  for (const name of pagesOf(site).filter(name => name.includes('heatmap'))) await visit(name);

  await visit('note/tour.html', 'dark');
  await page.locator('.diagram img').waitFor();
  await page.locator('.hljs-keyword').waitFor();
  expect(await page.evaluate('getComputedStyle(document.querySelector(".endpoint")).display')).toBe('grid');
  await expect.poll(() => page.locator('tr.best').innerText()).toContain('Redis');
  await page.getByRole('slider').first().fill('5');
  expect(await page.locator('tr.best').innerText()).toContain('SQLite');
  await page.getByRole('button', { name: 'title' }).click();
  await page.locator('th[aria-sort=ascending]').waitFor();
  await inspect('fences-dark');

  await visit('board.html');
  await expect
    .poll(async () => (await search('手順')).allInnerTexts())
    .toEqual([expect.stringContaining('Tour')]);
  await page.keyboard.press('Escape');
  await inspect('board');
  await page.locator('.site-board a').first().click();
  await page.locator('li:target').waitFor();
  await visit('openspec-change/add-tabbed-interface.html', 'phone');
  await inspect('change-phone');
  expect(faults).toEqual([]);
});
