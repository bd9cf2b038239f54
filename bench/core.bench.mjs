// A bare start, and one very large document.
import { readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import MarkdownIt from 'markdown-it';
import { dist } from '../scripts/build/paths.mjs';
import { median, verify } from './support/bench.mjs';

const timed = async work => {
  const start = performance.now();
  await work();
  return performance.now() - start;
};

async function measureRendering(bench) {
  const root = bench.workspace({ docs: 600 });
  const paths = readdirSync(`${root}/doc`, { recursive: true }).filter(path =>
    /^(task|rfc|adr)\/.*\.md$/.test(path),
  );
  const bodies = paths.map(path =>
    readFileSync(`${root}/doc/${path}`, 'utf8').replace(/^---[^]*?\n---\n/, ''),
  );

  const text = bodies.reduce((all, body) => (all.length < 1e6 ? all + body : all));
  if (text.length < 1e6) throw new Error('The document is too short.');
  const { createProject } = createRequire(import.meta.url)(`${dist}/testing.cjs`);
  const project = await createProject({ copyFrom: root });
  const plain = new MarkdownIt({ html: true });
  const pairs = [];
  try {
    for (let run = 0; run < 25; run++) {
      // Every fence differs from the last time, so that nothing remembered can help.
      const source = text
        .replaceAll('```ts\n', `$&// ${run}\n`)
        .replaceAll('```vector-agent-action\n', `$&# ${run}\n`);
      await project.write({ 'large.md': source });
      await project.run('doc.list');
      pairs.push([
        await timed(() => project.run('render', { file: 'large.md' })),
        await timed(() => plain.render(source)),
      ]);
    }
    const { html } = await project.run('render', { file: 'large.md' });
    verify(html.length > text.length, 'The page is shorter than its source.');
    const [ours, theirs] = [0, 1].map(side => median(pairs.map(pair => pair[side])));
    bench.ratio('a new 1 MB document, against plain markdown-it', ours, theirs, 1.5);
  } finally {
    await project.dispose();
  }
}

export default async function core(bench) {
  const cwd = bench.folder();
  const pairs = Array.from({ length: 21 }, () => [
    bench.vwb(cwd, ['--version'], { runs: 1 }).ms,
    bench.node(['-e', '0'], { runs: 1 }).ms,
  ]);
  bench.ratio(
    '--version, against a bare Node start',
    median(pairs.map(([ours]) => ours)),
    median(pairs.map(([, bare]) => bare)),
    2,
  );
  await measureRendering(bench);
}
