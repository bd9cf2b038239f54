// The extension in real VS Code, beside the built-in Git extension and Markdown preview in the same window.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { EditorWindow, launchBrowser, startServer } from '../scripts/editor/driver.mjs';
import { dist, fromRoot } from '../scripts/build/paths.mjs';
import { extensionHostMib, median, verify } from './support/bench.mjs';

export const scales = true;
/** Its baselines do not grow with the project. */
export const holdsAtBothSizes = true;

const SETTLE_MS = 1000;
/** Single openings differ by more than the two previews do, so it takes many to tell them apart. */
const OPENINGS = 45;

/** Resolves to the time at which a visible webview that holds `text` has been painted. It polls inside the page, for precision. */
function whenReadable({ page }, text) {
  return page.evaluate(async wanted => {
    const holds = frame =>
      frame.contentDocument
        ?.querySelector('#active-frame')
        ?.contentDocument?.body?.textContent.includes(wanted);
    if ([...document.querySelectorAll('iframe.webview')].some(holds))
      throw new Error('It is showing already.');
    const deadline = Date.now() + 60_000;
    while (![...document.querySelectorAll('iframe.webview')].some(holds)) {
      if (Date.now() > deadline) throw new Error(`No webview shows "${wanted}".`);
      await new Promise(resolve => setTimeout(resolve, 3));
    }
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
    return Date.now();
  }, text);
}

async function timeUntilReadable(window, text, act) {
  const readable = whenReadable(window, text);
  // The watch must be running before the clock starts.
  await sleep(50);
  const start = Date.now();
  await act();
  return (await readable) - start;
}

/** Loading, calling and finishing `activate`, as VS Code itself reports them. */
async function activationTimes(window) {
  await window.command('Developer: Startup Performance');
  await window.page.locator('.view-lines').getByText('System').first().waitFor();
  await window.page.keyboard.press('Control+a');
  await window.page.keyboard.press('Control+c');
  const report = await window.page.evaluate(() => navigator.clipboard.readText());
  await window.command('View: Close All Editors');
  return ['vector-workbench.vector-workbench', 'vscode.git'].map(id => {
    const cells = report
      .split('\n')
      .map(line => line.split('|').map(cell => cell.trim()))
      .find(row => row[1] === id);
    if (!cells) throw new Error(`${id} is not in the start-up report.`);
    return cells.slice(3, 6).reduce((sum, cell) => sum + Number(cell), 0);
  });
}

/** Activation does not wait for the plugins, so the extension logs when they have all started. */
function pluginStartTimes({ home }) {
  const logs = readdirSync(`${home}/data/logs`, { recursive: true }).filter(name =>
    name.endsWith('Vector Workbench.log'),
  );
  return logs.map(name =>
    Number(/started after (\d+) ms/.exec(readFileSync(`${home}/data/logs/${name}`, 'utf8'))?.[1]),
  );
}

async function measureActivation(bench, server, window) {
  const times = [];
  for (let run = 0; run < 5; run++) {
    if (run > 0) await window.reload();
    await window.showSidebar();
    await window.row('RFC').first().waitFor();
    await sleep(3 * SETTLE_MS);
    times.push(await activationTimes(window));
    await window.showSidebar('Explorer');
  }
  bench.ratio(
    'activation, against the Git extension',
    median(times.map(([ours]) => ours)),
    median(times.map(([, git]) => git)),
    1.5,
  );
  bench.report('every plugin has started after', median(pluginStartTimes(server)), 'ms');
}

async function measurePreview(bench, window) {
  const path = `doc/task/todo/${readdirSync(`${window.root}/doc/task/todo`)[0]}`;
  const text = readFileSync(`${window.root}/${path}`, 'utf8');
  const lastHeading = [...text.matchAll(/^### (.*)/gm)].at(-1)[1];
  const times = { F8: [], F7: [] };
  await window.openFile(path);
  for (let run = 0; run <= OPENINGS; run++) {
    for (const key of Object.keys(times)) {
      if (await window.page.locator('iframe.webview').count()) await window.command('View: Close Editor');
      await window.page.locator('iframe.webview').waitFor({ state: 'detached' });
      await sleep(SETTLE_MS);
      times[key].push(await timeUntilReadable(window, lastHeading, () => window.page.keyboard.press(key)));
    }
  }
  bench.ratio(
    'click to readable, against the Markdown preview',
    median(times.F7.slice(1)),
    median(times.F8.slice(1)),
    1,
  );
  const changes = [];
  for (let run = 0; run < 9; run++) {
    await sleep(SETTLE_MS);
    changes.push(
      await timeUntilReadable(window, `Change ${run}.`, () =>
        writeFileSync(`${window.root}/${path}`, `${text}\nChange ${run}.\n`),
      ),
    );
  }
  bench.report('a change on disk is visible after', median(changes), 'ms', {
    atMost: 300,
    note: `slowest ${Math.max(...changes)} ms`,
  });
}

async function reportStalls(bench, server, name, work) {
  const start = Date.now();
  await work();
  await sleep(SETTLE_MS);
  const stalls = readFileSync(`${server.env.XDG_CONFIG_HOME}/stalls`, 'utf8')
    .split('\n')
    .map(line => line.split(' ').map(Number))
    .filter(([at]) => at > start);
  verify(stalls.length > 0, 'The probe is not running.');
  bench.report(`longest stall while ${name}`, Math.max(...stalls.map(([, ms]) => ms)), 'ms', { atMost: 50 });
}

/** The documents plugin is switched on once the window is quiet, so that other extensions' start-up does not count. */
async function measureIndexing(bench, server, open) {
  const root = bench.workspace({ docs: bench.size });
  const [hub] = readdirSync(`${root}/doc/project`);
  appendFileSync(`${root}/doc/project/${hub}`, '\nA needle lies here.\n');
  writeFileSync(`${root}/.vector/workbench.yaml`, 'plugins: { documents: false }');
  // The probe wakes every 2 ms, so it runs in this window only.
  writeFileSync(`${root}/.probe`, '');
  const window = await open(root);
  await sleep(10 * SETTLE_MS);
  const caches = () =>
    readdirSync(server.env.XDG_CACHE_HOME, { recursive: true }).filter(name =>
      /documents-.*jsonl$/.test(name),
    ).length;
  await reportStalls(bench, server, 'indexing', async () => {
    const [start, before] = [Date.now(), caches()];
    writeFileSync(`${root}/.vector/workbench.yaml`, '');
    while (caches() === before && Date.now() - start < 120_000) await sleep(200);
    verify(caches() > before, 'The documents were not indexed.');
  });
  await reportStalls(bench, server, 'searching the full text', async () => {
    await window.command('Vector: Find Anything…');
    await window.page.getByPlaceholder('Find anything').fill('needle');
    await window.page
      .locator('.quick-input-list')
      .getByText('lies here')
      .first()
      .waitFor({ timeout: 120_000 });
  });
  bench.report('memory of the extension host after both', extensionHostMib(server), 'MiB');
  await window.close();
}

/** A team's plugin counts the batches of changes that the core announces. */
async function measureCheckout(bench, server, open) {
  const root = bench.workspace({ docs: bench.size / 2 });
  const git = (...args) =>
    execFileSync(
      'git',
      ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.org', '-c', 'gc.auto=0', ...args],
      { cwd: root },
    );
  const [folder, log] = [`${root}/.vector/plugins/counter`, `${bench.folder()}/batches`];
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    `${folder}/plugin.json`,
    JSON.stringify({ id: 'counter', apiVersion: 1, description: 'Counts.', activateOn: ['startup'] }),
  );
  writeFileSync(
    `${folder}/index.js`,
    `import { appendFileSync } from 'node:fs';
export const activate = ctx => void ctx.own(ctx.events.files$.subscribe(() => appendFileSync(${JSON.stringify(log)}, '.')));`,
  );
  execFileSync(
    process.execPath,
    [`${dist}/bin/vector-workbench.cjs`, 'plugin', 'approve', 'counter', '--yes'],
    { cwd: root, env: { ...process.env, ...server.env } },
  );
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  git('checkout', '-qb', 'other');
  for (const path of readdirSync(`${root}/doc`, { recursive: true }))
    if (path.endsWith('.md')) appendFileSync(`${root}/doc/${path}`, '\nMore.\n');
  git('commit', '-qam', 'Change every document');
  const window = await open(root);
  await sleep(15 * SETTLE_MS);
  writeFileSync(log, '');
  git('checkout', '-q', 'main');
  await sleep(15 * SETTLE_MS);
  const batches = readFileSync(log, 'utf8').length;
  if (batches === 0) throw new Error('The checkout was not noticed.');
  bench.report(`batches for a checkout of ${bench.size / 2} files`, batches, '', { atMost: 1 });
  await window.close();
}

export default async function editor(bench) {
  const probe = `${bench.folder()}/probe.vsix`;
  const vsce = [
    fromRoot('node_modules/@vscode/vsce/vsce'),
    'package',
    '--no-dependencies',
    '--allow-missing-repository',
    '--skip-license',
    '-o',
    probe,
  ];
  execFileSync(process.execPath, vsce, { cwd: fromRoot('bench/support/stall-probe'), stdio: 'pipe' });
  const server = await startServer([probe]);
  const browser = await launchBrowser();
  const open = root => EditorWindow.open(browser, server, root);
  try {
    const keys = [
      { key: 'f7', command: 'vectorWorkbench.preview.open' },
      { key: 'f8', command: 'markdown.showPreview' },
    ];
    for (const folder of [`${server.home}/data/User`, server.env.XDG_CONFIG_HOME, server.env.XDG_CACHE_HOME])
      mkdirSync(folder, { recursive: true });
    writeFileSync(`${server.home}/data/User/keybindings.json`, JSON.stringify(keys));
    const root = bench.workspace({ docs: bench.size / 2, tasks: bench.size / 2 });
    execFileSync('git', ['init', '-q'], { cwd: root });
    const window = await open(root);
    await measureActivation(bench, server, window);
    await measurePreview(bench, window);
    await window.close();
    await measureIndexing(bench, server, open);
    await measureCheckout(bench, server, open);
  } finally {
    await browser.close();
    await server.stop();
  }
}
