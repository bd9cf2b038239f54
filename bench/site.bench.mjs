// `vwb site` against plain markdown-it and, at the smaller size, beside VitePress, which is installed outside this repository.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { fromRoot } from '../scripts/build/paths.mjs';
import { toolsFolder } from '../scripts/editor/code-server.mjs';
import { FULL_SIZE, median, verify } from './support/bench.mjs';

export const scales = true;

const FOLDER = `${toolsFolder}/vitepress`;
const VITEPRESS = `${FOLDER}/node_modules/vitepress`;

const pagesIn = folder =>
  readdirSync(folder, { recursive: true }).filter(name => name.endsWith('.html')).length;

/** With its default theme and no search. It shows wikilinks and our fences as text. */
function vitePress(bench, root, baselineMs) {
  if (!existsSync(VITEPRESS))
    execFileSync('npm', [
      'install',
      '--prefix',
      FOLDER,
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
      'vitepress@1',
    ]);
  const copy = bench.folder();
  cpSync(`${root}/doc`, copy, { recursive: true });
  symlinkSync(`${FOLDER}/node_modules`, `${copy}/node_modules`);
  mkdirSync(`${copy}/.vitepress`);
  writeFileSync(
    `${copy}/.vitepress/config.mjs`,
    'export default { ignoreDeadLinks: true, markdown: { html: false } };',
  );
  const { ms, mib } = bench.node(['--max-old-space-size=4096', `${VITEPRESS}/bin/vitepress.js`, 'build'], {
    cwd: copy,
    runs: 1,
  });
  verify(pagesIn(`${copy}/.vitepress/dist`) >= bench.size, 'VitePress left pages out.');
  const name = `VitePress ${JSON.parse(readFileSync(`${VITEPRESS}/package.json`, 'utf8')).version}`;
  bench.ratio(name, ms, baselineMs);
  bench.report(`${name}, peak memory`, mib, 'MiB');
}

export default function site(bench) {
  const root = bench.workspace({ docs: bench.size });
  const out = bench.folder();
  const plain = () => bench.node([fromRoot('bench/support/render-all.cjs'), `${root}/doc`], { runs: 1 }).ms;
  function build(search) {
    writeFileSync(`${root}/.vector/workbench.yaml`, `plugins:\n  site: { search: ${search} }\n`);
    rmSync(out, { recursive: true });
    const result = bench.vwb(root, ['site', out, '--json'], { runs: 1 });
    const { pages } = JSON.parse(result.stdout);
    verify(pages > bench.size && pages === pagesIn(out), `The site has ${pages} pages.`);
    verify(existsSync(`${out}/assets/search`) === search, 'The setting "search" had no effect.');
    return result;
  }

  const cold = build(true);
  // The tries alternate, so that all meet the same load.
  const tries = Array.from({ length: 3 }, () => ({ plain: plain(), pages: build(false), all: build(true) }));
  const baselineMs = median(tries.map(one => one.plain));
  bench.ratio('site, without its search index', median(tries.map(({ pages }) => pages.ms)), baselineMs, 5);
  bench.report('its search index', median(tries.map(({ pages, all }) => all.ms - pages.ms)) / 1000, 's');
  bench.ratio('site, with its search index and no cache', cold.ms, baselineMs);
  bench.report('site, peak memory', Math.max(cold.mib, ...tries.map(({ all }) => all.mib)), 'MiB', {
    atMost: 600,
  });
  if (bench.size < FULL_SIZE) vitePress(bench, root, baselineMs);
}
