// Search and links on 10,000 documents, as whole processes.
import { readFileSync, readdirSync } from 'node:fs';

export default function catalog(bench) {
  const root = bench.workspace({ docs: 10_000 });
  const [name] = readdirSync(`${root}/doc/project`).sort();
  const id = name.replace(/\.md$/, '');
  const query = /^title: (\S+ \S+)/m.exec(readFileSync(`${root}/doc/project/${name}`, 'utf8'))[1];
  const cold = bench.vwb(root, ['links', id, '--json'], { runs: 1 });
  const baseline = bench.readAll(`${root}/doc`);
  const links = bench.vwb(root, ['links', id, '--json']);
  const search = bench.vwb(root, ['search', query, '--json']);
  if (JSON.parse(links.stdout).incoming.length === 0 || JSON.parse(search.stdout).length === 0)
    throw new Error('Nothing was found.');
  bench.ratio('links, cold', cold.ms, baseline.ms);
  bench.ratio('links, warm', links.ms, baseline.ms, 3);
  bench.ratio('search, warm', search.ms, baseline.ms, 3);
  bench.report('peak memory', Math.max(cold.mib, links.mib, search.mib), 'MiB', { atMost: 400 });
}
