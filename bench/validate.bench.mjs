import { join } from 'node:path';

export default function validate(bench) {
  const root = bench.workspace({ docs: 10_000 });
  const baseline = bench.readAll(join(root, 'doc')).ms;
  const cold = bench.vwb(root, ['validate', '--json'], { runs: 3, before: () => bench.clearCache() });
  const warm = bench.vwb(root, ['validate', '--json']);
  if (warm.stdout !== cold.stdout) throw new Error('The cache changed the findings.');
  bench.ratio('validate 10,000 documents, cold', cold.ms, baseline, 25);
  bench.ratio('validate 10,000 documents, warm', warm.ms, baseline, 5);
  bench.report('peak memory', Math.max(cold.mib, warm.mib), 'MiB', { atMost: 400 });
}
