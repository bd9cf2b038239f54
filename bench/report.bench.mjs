// The report of a branch, against the two commands whose work it includes.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { median, verify } from './support/bench.mjs';

export const scales = true;

const SOURCES = 200;

export default function report(bench) {
  const root = bench.workspace({ docs: bench.size });
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.org', '-c', 'gc.auto=0'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: root });
  const commit = () => [git('add', '-A'), git('commit', '-q', '-m', 'Change')];
  const documents = readdirSync(`${root}/doc/rfc`, { recursive: true })
    .filter(name => name.endsWith('.md'))
    .map(name => `${root}/doc/rfc/${name}`);
  const writeSource = (number, value) =>
    writeFileSync(`${root}/src/module${number}.ts`, `export const value = ${value};\n`);
  mkdirSync(`${root}/src`, { recursive: true });
  for (let number = 0; number < SOURCES; number++) writeSource(number, 0);
  for (const [index, file] of documents.entries())
    appendFileSync(file, `\nSee [[src/module${index % SOURCES}.ts]].\n`);
  appendFileSync(documents[0], '\n[[an-old-fault]]\n');
  git('init', '-q', '-b', 'main');
  commit();
  git('checkout', '-q', '-b', 'work');
  for (let number = 0; number < 20; number++) writeSource(number, 1);
  for (const file of documents.slice(0, 10)) appendFileSync(file, '\n[[a-new-fault]]\n');
  commit();

  const time = (...args) => bench.vwb(root, [...args, '--json'], { runs: 1, exitCodes: [0, 1] });
  const both = () => time('validate').ms + time('drift').ms;
  both();
  const first = time('report', '--base', 'main');
  const pairs = Array.from({ length: 7 }, () => [time('report', '--base', 'main').ms, both()]);
  const baselineMs = median(pairs.map(([, ms]) => ms));
  bench.ratio('report, against warm validate plus drift', median(pairs.map(([ms]) => ms)), baselineMs, 2);
  bench.ratio('the first report, which copies and validates the base', first.ms, baselineMs);

  git('checkout', '-q', 'main');
  writeSource(SOURCES - 1, 2);
  commit();
  git('rebase', '-q', 'main', 'work');
  both();
  bench.ratio('the first report after the base has moved', time('report', '--base', 'main').ms, baselineMs);

  const { problems, drifted } = JSON.parse(first.stdout);
  verify(problems.length === 10 && drifted.length > 0, 'The report is wrong.');
}
