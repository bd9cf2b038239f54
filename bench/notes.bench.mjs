// The targets of a vault, for the same files as plain Markdown.
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { titleWordsOf, verify } from './support/bench.mjs';

export const scales = true;

/** Plain Markdown links by relative path, and a wiki by name. */
function linkHalfByPath(root) {
  const names = readdirSync(join(root, 'doc'), { recursive: true }).filter(name => name.endsWith('.md'));
  const files = new Map(names.map(name => [basename(name, '.md'), join(root, 'doc', name)]));
  for (const file of [...files.values()].filter((_, n) => n % 2)) {
    const byPath = (link, name) =>
      files.has(name) ? `[see](${relative(dirname(file), files.get(name))})` : link;
    writeFileSync(file, readFileSync(file, 'utf8').replace(/\[\[([^\]|#]+)\]\]/g, byPath));
  }
}

export default function notes(bench) {
  const root = bench.workspace({ docs: bench.size });
  rmSync(`${root}/.vector`, { recursive: true });
  linkHalfByPath(root);
  const compare = (name, atMost, args, options) =>
    bench.againstReading(name, atMost, { root, folder: 'doc', args: [...args, '--json'], ...options });
  const [hub] = readdirSync(`${root}/doc/project`).sort();

  compare('validate, cold', 25, ['validate'], { runs: 3, before: () => bench.clearCache() });
  const { problems } = compare('validate, warm', 5, ['validate']);
  verify(
    problems.every(({ severity }) => severity === 'warning'),
    'A note raised an error.',
  );
  verify(
    compare('links, warm', 3, ['links', `doc/project/${hub}`]).incoming.length > 0,
    'No link was found.',
  );
  bench.vwb(root, ['index'], { runs: 1 });
  const name = hub.replace(/\.md$/, '');
  const words = titleWordsOf(`${root}/doc/project/${hub}`);
  verify(compare('search, warm', 2, ['search', words]).length > 0, 'Nothing was found.');
  verify(compare('search for a long id, warm', 2, ['search', name]).length > 0, 'Nothing was found.');
}
