import { WorkbenchError, definePlugin, didYouMean } from '../../src/api';
import { Search } from './contract';
import { Searcher } from './searcher';

interface Result {
  id: string;
  kind: string;
  title: string;
  path: string;
  line: number;
  snippet: string;
}

export default definePlugin({
  activate({ actions, catalog, project, provide }) {
    const searcher = new Searcher(catalog, project.root);
    provide(Search, searcher);
    actions.handle<{ query: string; kind?: string; limit: number }, Result[]>('catalog.search', {
      async run({ query, kind, limit }, { signal }) {
        const kinds = catalog.kinds();
        if (kind !== undefined && !kinds.includes(kind)) {
          throw new WorkbenchError(
            'invalid-input',
            `There is no kind "${kind}". The kinds are: ${kinds.join(', ')}.${didYouMean(kind, kinds)}`,
          );
        }
        const hits = await searcher.find(query, { among: await catalog.list(kind), limit, signal });
        return hits.map(({ item: { id, kind, title, path }, line, snippet }) => ({
          id,
          kind,
          title,
          path,
          line,
          snippet,
        }));
      },
      format: (results, { bold, dim }) =>
        results
          .map(({ id, title, path, line, snippet }) =>
            [`${bold(title)}  ${id}`, dim(`${path}:${line}`), snippet].filter(Boolean).join('\n  '),
          )
          .join('\n') || 'Nothing matches.',
    });
  },
});
