// Runs bench/*.bench.mjs, or those named: `npm run bench -- editor tasks`. Exits 1 if a figure misses its target.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { Bench } from './support/bench.mjs';

const all = readdirSync(new URL('.', import.meta.url)).flatMap(
  file => /^(.*)\.bench\.mjs$/.exec(file)?.[1] ?? [],
);
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = names.find(name => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${all.join(', ')}.`);
  process.exit(2);
}

console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.versions.node}`);
for (const name of names) {
  console.log(`\n${name}`);
  const bench = new Bench();
  try {
    await (await import(`./${name}.bench.mjs`)).default(bench);
  } finally {
    bench.cleanUp();
  }
  if (bench.misses > 0) process.exitCode = 1;
}
