// What 50 approved but unused team plugins add to a start.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { median } from './support/bench.mjs';

export const scales = true;

export default function plugins(bench) {
  const bare = bench.workspace({ docs: bench.size });
  const loaded = bench.folder();
  cpSync(bare, loaded, { recursive: true });
  mkdirSync(`${loaded}/.vector/plugins`);
  for (let n = 0; n < 50; n++) {
    bench.vwb(loaded, ['plugin', 'new', `extra-${n}`], { runs: 1 });
    const file = `${loaded}/.vector/plugins/extra-${n}/plugin.json`;
    const settings = { type: 'object', properties: { size: { type: 'integer', default: n } } };
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), settings }));
    bench.vwb(loaded, ['plugin', 'approve', `extra-${n}`, '--yes'], { runs: 1 });
  }
  const time = root => bench.vwb(root, ['doc', 'list'], { runs: 1 }).ms;
  const pairs = Array.from({ length: 31 }, () => [time(bare), time(loaded)]);
  const note = `on a start of ${median(pairs.map(([without]) => without)).toFixed(0)} ms`;
  bench.report(
    '50 unused plugins add',
    median(pairs.map(([without, withThem]) => withThem - without)),
    'ms',
    { atMost: 50, note },
  );
}
