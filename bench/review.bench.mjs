// A review in real VS Code. At full size it has 500 files and 2,000 threads.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { EditorWindow, launchBrowser, startServer } from '../scripts/editor/driver.mjs';
import { extensionHostMib, median } from './support/bench.mjs';

export const scales = true;
export const sizes = ['50 files', '500 files'];

const STORE = '.vscode/lighthouse-reviews/topic_main';
const range = count => Array.from({ length: count }, (_, index) => index);
const source = (file, version) =>
  range(200)
    .map(line => `const value${line} = compute(${file}, ${line % 10 === 0 ? version : 0});\n`)
    .join('');

function makeProject(root, files) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.org', ...args], {
      cwd: root,
    });
  for (const folder of ['.vector', 'src', STORE]) mkdirSync(`${root}/${folder}`, { recursive: true });
  git('init', '-q', '-b', 'main');
  for (const version of [1, 2]) {
    if (version === 2) git('checkout', '-q', '-b', 'topic');
    for (const file of range(files)) writeFileSync(`${root}/src/file${file}.txt`, source(file, version));
    git('add', 'src');
    git('commit', '-q', '-m', 'Change');
  }
  const threads = range(4 * files).map(n => {
    const [file, startLine] = [n % files, 1 + 10 * Math.floor(n / files)];
    const comments = [
      { id: 'c', body: `Comment ${n}. `.repeat(10), author: { kind: 'human', name: 'Bench' } },
    ];
    return {
      id: `t-${n}`,
      filePath: `src/file${file}.txt`,
      startLine,
      anchorText: source(file, 2).split('\n')[startLine - 1],
      comments,
    };
  });
  return { version: 2, sourceBranch: 'topic', targetBranch: 'main', threads };
}

async function timeUntilShown({ page }, selector, text, act) {
  const shown = page.waitForFunction(
    ([where, wanted]) =>
      [...document.querySelectorAll(where)].some(node => node.textContent.includes(wanted)) && Date.now(),
    [selector, text],
    { polling: 5 },
  );
  const start = Date.now();
  act();
  return (await (await shown).jsonValue()) - start;
}

export default async function review(bench) {
  const root = bench.folder();
  const content = makeProject(root, bench.size / 20);
  const save = () => writeFileSync(`${root}/${STORE}/comments.json`, JSON.stringify(content, undefined, 2));
  const server = await startServer();
  const browser = await launchBrowser();
  try {
    const window = await EditorWindow.open(browser, server, root);
    await sleep(8000);
    const before = extensionHostMib(server);
    const loadMs = await timeUntilShown(window, '.statusbar', `${content.threads.length} open`, save);
    await sleep(3000);
    const viewMs = await timeUntilShown(window, '.sidebar', 'file0.txt', () => void window.showSidebar());
    const note = `${loadMs} ms to load, ${viewMs} ms from a click on the view to its files`;
    bench.report('opening it', loadMs + viewMs, 'ms', { atMost: 1000, note });
    await window.row('file0.txt').first().click();
    await window.page.locator('.review-widget').first().waitFor();
    await sleep(2000);
    bench.report('more memory in the extension host', extensionHostMib(server) - before, 'MiB', {
      atMost: 100,
    });
    const times = [];
    for (const n of range(7)) {
      content.threads[0].comments.push({ id: `r${n}`, body: `Reply ${n}.`, author: { kind: 'agent' } });
      times.push(await timeUntilShown(window, '.review-widget', `Reply ${n}.`, save));
      await sleep(1500);
    }
    bench.report('an outside reply shows after', median(times), 'ms', {
      atMost: 500,
      note: `slowest ${Math.max(...times)} ms`,
    });
    await window.close();
  } finally {
    await browser.close();
    await server.stop();
  }
}
