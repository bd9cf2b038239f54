// Search by words. VWB_BENCH_MODEL, a model's folder, adds search by meaning.
import { appendFileSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromRoot } from '../scripts/build/paths.mjs';
import { titleWordsOf, verify } from './support/bench.mjs';

export const scales = true;

const TRIES = 200;
const DISTINCT_PASSAGES = 40;
const p95 = values => values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.95)];

function documentsIn(root) {
  const names = readdirSync(join(root, 'doc'), { recursive: true }).filter(name => name.endsWith('.md'));
  return names.sort().map(name => join(root, 'doc', name));
}

/** From one to ten words of a document's prose, so that common words are as frequent as in real questions. */
function queriesOf(files) {
  return Array.from({ length: TRIES }, (_, n) => {
    const [prose] = /^\w[^:\n]{200,}/m.exec(readFileSync(files[(n * 37) % files.length], 'utf8'));
    return prose
      .match(/[a-z]+/gi)
      .slice(0, 1 + (n % 10))
      .join(' ');
  });
}

/**
 * Embedding 10,000 documents takes an hour or more. Equal passages are embedded once and stored for each item,
 * so documents that repeat a few texts give a full set of vectors in minutes.
 */
function repeatPassages(files) {
  const texts = files.slice(0, DISTINCT_PASSAGES).map(file => readFileSync(file, 'utf8'));
  for (const [n, file] of files.entries()) writeFileSync(file, texts[n % texts.length]);
}

function inProcess(bench, root, label, indexOptions, targets) {
  const plan = join(bench.folder(), 'plan.json');
  writeFileSync(plan, JSON.stringify({ queries: queriesOf(documentsIn(root)), indexOptions }));
  const { stdout, mib } = bench.node([fromRoot('bench/support/search-probe.cjs'), root, plan], { runs: 1 });
  const { indexMs, queryMs } = JSON.parse(stdout);
  bench.report(`${label}: building the index`, indexMs, 'ms');
  bench.report(`${label}: a query, 95th percentile`, p95(queryMs), 'ms', { atMost: targets.ms });
  bench.report(`${label}: peak memory, building included`, mib, 'MiB', { atMost: targets.mib });
}

export default function search(bench) {
  const root = bench.workspace({ docs: bench.size });
  const files = documentsIn(root);
  const query = titleWordsOf(files[0]);
  function compare(name, atMost, options, words = query) {
    const hits = bench.againstReading(name, atMost, {
      root,
      folder: 'doc',
      args: ['search', words, '--json'],
      ...options,
    });
    verify(hits.length > 0, `"${words}" was not found.`);
  }

  inProcess(bench, root, 'words', {}, { ms: 50, mib: 300 });
  bench.report('vwb index, peak memory', bench.vwb(root, ['index'], { runs: 1 }).mib, 'MiB', { atMost: 300 });
  compare('vwb search, warm', 2, { runs: 15 });
  compare(
    'vwb search, after an edit',
    undefined,
    { before: () => appendFileSync(files[1], '\nzebra\n') },
    'zebra',
  );
  compare('vwb search, with no cache', undefined, { runs: 1, before: () => bench.clearCache() });
  // That search left the indexing to a process of its own, which must not run beside what follows.
  bench.vwb(root, ['index'], { runs: 1 });

  const model = process.env.VWB_BENCH_MODEL;
  if (!model) return;
  repeatPassages(files);
  inProcess(bench, root, 'meaning', { model }, { ms: 150, mib: 600 });
  bench.vwb(root, ['index', '--model', model], { runs: 1 });
  compare('vwb search with meaning, warm', undefined, { runs: 3 });
}
