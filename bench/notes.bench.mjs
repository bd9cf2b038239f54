// The targets of a vault, for the same files as plain Markdown.
import { readdirSync, rmSync } from 'node:fs';
import { verify } from './support/bench.mjs';

export const scales = true;

export default function notes(bench) {
  const root = bench.workspace({ docs: bench.size });
  rmSync(`${root}/.vector`, { recursive: true });
  const compare = (name, atMost, args, options) =>
    bench.againstReading(name, atMost, { root, folder: 'doc', args: [...args, '--json'], ...options });
  const [hub] = readdirSync(`${root}/doc/project`).sort();

  compare('validate, cold', 25, ['validate'], { runs: 1, before: () => bench.clearCache() });
  const { problems } = compare('validate, warm', 5, ['validate']);
  verify(
    problems.every(({ severity }) => severity === 'warning'),
    'A note raised an error.',
  );
  verify(
    compare('links, warm', 3, ['links', `doc/project/${hub}`]).outgoing.length > 0,
    'No link was found.',
  );
  bench.vwb(root, ['index'], { runs: 1 });
  verify(compare('search, warm', 2, ['search', hub.replace(/\.md$/, '')]).length > 0, 'Nothing was found.');
}
