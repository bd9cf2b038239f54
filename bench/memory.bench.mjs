// Recall and lenses on memories, inside one long-lived process as in the editor, and one whole command.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromRoot } from '../scripts/build/paths.mjs';
import { verify } from './support/bench.mjs';

export const scales = true;

const FILES = 1000;
const WORDS = 8000;
const TRIES = 300;
const SYLLABLES = 'ba ko ri mu te sha lon vi ga pre dul fo nex zu cor hy wa tir plo qua'.split(' ');

let seed = 7;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
/** By Zipf's law, so that some words are in most memories and some files have hundreds. */
const skewed = count => Math.floor((count + 1) ** random()) - 1;
const wordOf = n => [n % 20, Math.floor(n / 20) % 20, Math.floor(n / 400)].map(i => SYLLABLES[i]).join('');
const words = count => Array.from({ length: count }, () => wordOf(skewed(WORDS))).join(' ');
const fileOf = n => `src/${wordOf(n % 40)}/${wordOf(n)}.ts`;
const symbolOf = n => `load${wordOf(n).replace(/^./, letter => letter.toUpperCase())}`;

function generate(root, memories) {
  const write = (path, text) => {
    mkdirSync(join(root, path, '..'), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  for (let n = 0; n < FILES; n++) write(fileOf(n), '');
  const cited = Array.from({ length: memories }, () => fileOf(skewed(FILES)));
  for (let n = 0; n < memories; n++) {
    const fields = [
      `type: ${['decision', 'error', 'insight'][n % 3]}`,
      `created: ${new Date(Date.UTC(2025, 0, 1, n)).toISOString()}`,
      `episode: e${Math.floor(n / 12)}`,
      `files: [${cited[n]}]`,
      `symbols: [${symbolOf(n % 50)}]`,
    ];
    write(`.vector/memory/m${n}.md`, `---\n${fields.join('\n')}\n---\n\n${words(20 + (n % 60))}\n`);
  }
  return {
    queries: Array.from({ length: TRIES }, (_, n) => words(2 + (n % 9))),
    paths: cited.slice(0, TRIES),
    symbols: Array.from({ length: 50 }, (_, n) => ({
      name: symbolOf(n),
      line: 10 * n + 1,
      endLine: 10 * n + 9,
    })),
  };
}

const p95 = values => values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.95)];

export default function measure(bench) {
  const root = bench.folder();
  const plan = join(bench.folder(), 'plan.json');
  const { queries, ...rest } = generate(root, bench.size);
  writeFileSync(plan, JSON.stringify({ queries, ...rest }));
  const { stdout } = bench.node([fromRoot('bench/support/memory-probe.cjs'), root, plan], { runs: 1 });
  const probe = JSON.parse(stdout);
  bench.report('first recall, with no cache', probe.firstMs, 'ms');
  bench.report('recall, 95th percentile', p95(probe.recallMs), 'ms', { atMost: 30 });
  bench.report("a file's lenses, 95th percentile", p95(probe.lensMs), 'ms', { atMost: 20 });
  bench.report('remember, then recall it', probe.afterWriteMs, 'ms');
  bench.report('more peak memory than without memories', probe.addedMib, 'MiB', { atMost: 150 });
  bench.vwb(root, ['memory', 'recall', queries[0]], { runs: 1 });
  const recalled = bench.againstReading('memory recall as a command, warm', undefined, {
    root,
    folder: '.vector/memory',
    args: ['memory', 'recall', queries[0], '--json'],
    runs: 3,
  });
  verify(recalled.length > 0, 'Nothing was recalled.');
}
