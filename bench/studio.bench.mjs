// The workflow canvas in real VS Code: opening 50 tasks, dragging among 500, and saving.
import { readFileSync, watch, writeFileSync, mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { EditorWindow, launchBrowser, startServer } from '../scripts/editor/driver.mjs';
import { median } from './support/bench.mjs';

const SETTLE_MS = 1000;
const DRAG_FRAMES = 120;

/** Rows of tasks, each depending on two of the row above. None has a position, so opening includes the layout. */
function workflowOf(count, width) {
  const tasks = Array.from({ length: count }, (_, at) => ({
    id: `t${at}`,
    title: `Task ${at}`,
    agentRoleDescription: 'Software engineer',
    prompt: 'Make the change, and test it. '.repeat(10),
    qcRole: at % 3 === 0 ? 'Reviewer' : undefined,
    dependencies: at < width ? [] : [`t${at - width}`, `t${at - width + (at % width ? -1 : 1)}`],
  }));
  return JSON.stringify({ tasks }, undefined, 2);
}

/** From the click in the Explorer to the frame after all cards are in the page. It polls inside the page. */
async function timeOpening({ page }, name, count) {
  const drawn = page.evaluate(async wanted => {
    const cards = () =>
      document
        .querySelector('iframe.webview')
        ?.contentDocument?.querySelector('#active-frame')
        ?.contentDocument?.querySelectorAll('.card').length ?? 0;
    await new Promise(resolve => window.addEventListener('mouseup', resolve, { once: true, capture: true }));
    const start = performance.now();
    while (cards() < wanted) {
      if (performance.now() - start > 30_000) throw new Error(`Only ${cards()} cards were drawn.`);
      await new Promise(resolve => setTimeout(resolve, 5));
    }
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  }, count);
  await sleep(50);
  await page.locator('.explorer-folders-view').getByText(name).click();
  return drawn;
}

async function closeAll(window) {
  await window.command('View: Close All Editors');
  await window.page.locator('iframe.webview').waitFor({ state: 'detached' });
  await sleep(SETTLE_MS);
}

/** Moves a card out and back, a step each frame, from inside the page so that the driver's round trips do not set the pace. */
async function measureDrag(bench, window, name) {
  const frames = await window.webview.locator('#card-t250').evaluate(async (card, count) => {
    const { x, y, width, height } = card.getBoundingClientRect();
    const send = (type, step) => {
      const place = { clientX: x + width / 2 + step, clientY: y + height / 2 + step / 2 };
      const init = { ...place, bubbles: true, view: window, buttons: 1, isPrimary: true, pointerId: 1 };
      card.dispatchEvent(new PointerEvent(`pointer${type}`, { ...init, pointerType: 'mouse' }));
      card.dispatchEvent(new MouseEvent(`mouse${type}`, init));
    };
    const times = [];
    send('down', 0);
    let farthest = 0;
    for (let step = 1; step <= count; step++) {
      send('move', Math.min(step, count - step));
      times.push(await new Promise(requestAnimationFrame));
      if (step === count / 2) farthest = card.getBoundingClientRect().x - x;
    }
    send('up', 0);
    if (farthest < count / 4) throw new Error('The card did not move.');
    return times.slice(1).map((time, at) => time - times[at]);
  }, DRAG_FRAMES);
  const slow = frames.toSorted((a, b) => a - b)[Math.floor(frames.length * 0.95)];
  const cards = await window.webview.locator('.card').count();
  bench.report(
    `dragging among 500 tasks, ${name}`,
    (1000 * frames.length) / frames.reduce((a, b) => a + b),
    'fps',
    {
      atLeast: 30,
      note: `${cards} cards drawn, 95% of frames within ${slow.toFixed(0)} ms`,
    },
  );
  await sleep(SETTLE_MS);
}

/** From a key to the new text on disk. Its modifier is down beforehand, as the driver sends that separately. */
async function timeWriting({ page: { keyboard } }, file, modifier, key) {
  await keyboard.down(modifier);
  await sleep(SETTLE_MS / 2);
  const before = readFileSync(file, 'utf8');
  const watcher = watch(file);
  const saved = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error('Nothing was saved.')), 20_000).unref();
    watcher.on('change', () => {
      const text = readFileSync(file, 'utf8');
      if (text.endsWith('\n}') && text !== before) resolve(performance.now());
    });
  });
  const start = performance.now();
  await keyboard.press(key);
  const end = await saved.finally(() => watcher.close());
  await keyboard.up(modifier);
  return end - start;
}

/** Moves a task, with no auto-save delay: the edit's way from the canvas to the document, and the save. */
async function measureSave(bench, window, file, count, atMost) {
  const times = [];
  await window.webview.locator('.react-flow').press('ArrowDown');
  for (let run = 0; run < 9; run++) times.push(await timeWriting(window, file, 'Shift', 'ArrowRight'));
  bench.report(`an edit of ${count} tasks is on disk after`, median(times), 'ms', { atMost });
}

/** Save, with an edit already in the document. */
async function measureSaveAlone(bench, window, file) {
  const settings = `${window.root}/.vscode/settings.json`;
  writeFileSync(settings, '{ "vectorWorkbench.studio.autoSave": false }');
  await sleep(2 * SETTLE_MS);
  const times = [];
  for (let run = 0; run < 9; run++) {
    await window.page.keyboard.press('Shift+ArrowRight');
    times.push(await timeWriting(window, file, 'Control', 's'));
  }
  bench.report('a save of 50 tasks alone takes', median(times), 'ms', { atMost: 100 });
  writeFileSync(settings, '{}');
}

export default async function studio(bench) {
  const root = bench.folder();
  mkdirSync(`${root}/.vector`);
  mkdirSync(`${root}/.vscode`);
  writeFileSync(
    `${root}/.vector/agents.yaml`,
    `instructions-dir: '\${system-temp}/vector/instructions'\nagents: { robo: { command: "node '<instruction>'", headless: node } }\nprofiles: { code: [robo] }`,
  );
  const [small, large] = ['fifty.mimir-workflow', 'many.mimir-workflow'];
  writeFileSync(`${root}/${small}`, workflowOf(50, 5));
  writeFileSync(`${root}/${large}`, workflowOf(500, 20));
  const server = await startServer();
  const browser = await launchBrowser();
  try {
    const window = await EditorWindow.open(browser, server, root, {
      'vectorWorkbench.studio.autoSaveDelay': 0,
    });
    await sleep(8 * SETTLE_MS);
    const times = [];
    for (let run = 0; run < 5; run++) {
      if (run > 0) await closeAll(window);
      times.push(await timeOpening(window, small, 50));
    }
    bench.report('50 tasks are laid out and drawn after', median(times.slice(1)), 'ms', {
      atMost: 1000,
      note: `the window's first webview: ${times[0].toFixed(0)} ms`,
    });
    await measureSave(bench, window, `${root}/${small}`, 50, 100);
    await measureSaveAlone(bench, window, `${root}/${small}`);
    await closeAll(window);

    const largeMs = await timeOpening(window, large, 500);
    bench.ratio('500 tasks are laid out and drawn, against 50', largeMs, median(times.slice(1)), 12);
    await sleep(2 * SETTLE_MS);
    await measureDrag(bench, window, 'all in view');
    await window.screenshot('studio-500');
    for (let step = 0; step < 8; step++) await window.webview.locator('.react-flow').press('+');
    await sleep(SETTLE_MS);
    await measureDrag(bench, window, 'zoomed in');
    await measureSave(bench, window, `${root}/${large}`, 500);
    await window.close();
  } finally {
    await browser.close();
    await server.stop();
  }
}
