// Whole processes on documents, as multiples of plain Node reading the same files.
import { appendFileSync, readdirSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { verify } from './support/bench.mjs';

export const scales = true;

export default function documents(bench) {
  const root = bench.workspace({ docs: bench.size });
  const compare = (name, atMost, args, options) =>
    bench.againstReading(name, atMost, { root, folder: 'doc', args: [...args, '--json'], ...options });
  const [hub] = readdirSync(`${root}/doc/project`).sort();

  const cold = compare('validate, cold', 15, ['validate'], { runs: 11, before: () => bench.clearCache() });
  if (!isDeepStrictEqual(compare('validate, warm', 2.5, ['validate']), cold))
    throw new Error('The cache changed the findings.');
  if (compare('links, warm', 2, ['links', hub.replace(/\.md$/, '')]).incoming.length === 0)
    throw new Error('No link was found.');

  bench.report('peak memory', bench.peakMib, 'MiB', { atMost: 400 });
  appendFileSync(`${root}/doc/project/${hub}`, '\n[[no-such-document]]\n');
  verify(
    bench.vwb(root, ['validate'], { runs: 1 }).stdout.includes('no-such-document'),
    'A new fault was not found.',
  );
}
