// Runs bench/<name>.bench.mjs for each name given, or all but `rivals`. Writes the figures into
// docs/performance.md, and exits with 1 if one misses its target.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { Bench, FULL_SIZE, GENERATOR } from './support/bench.mjs';
import { writeFigures } from './support/figures.mjs';

const all = readdirSync(new URL('.', import.meta.url)).flatMap(
  file => /^(.*)\.bench\.mjs$/.exec(file)?.[1] ?? [],
);
// It downloads other tools, so it runs only on request.
const names = process.argv.length > 2 ? process.argv.slice(2) : all.filter(name => name !== 'rivals');
const unknown = names.find(name => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${all.join(', ')}.`);
  process.exit(2);
}

async function run(measure, heading, size, hasTargets) {
  console.log(`\n${heading}`);
  const bench = new Bench(size, hasTargets);
  try {
    await measure(bench);
  } finally {
    bench.cleanUp();
  }
  return bench;
}

console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.versions.node}`);
console.log(`Projects from ${GENERATOR || 'the built-in generator'}`);
for (const name of names) {
  const { default: measure, scales, holdsAtBothSizes, sizes } = await import(`./${name}.bench.mjs`);
  const small = scales && (await run(measure, `${name}, 1,000 items`, FULL_SIZE / 10, holdsAtBothSizes));
  const full = await run(measure, scales ? `${name}, 10,000 items` : name, FULL_SIZE);
  if (small && name !== 'rivals') full.reportGrowth(small);
  await writeFigures(name, full, small, sizes);
  if (full.misses > 0 || small?.misses > 0) process.exitCode = 1;
}
