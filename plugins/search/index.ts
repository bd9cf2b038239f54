import { WorkbenchError, definePlugin, didYouMean } from '../../src/api';
import { SearchIndex } from '../search-index/contract';
import { Search, type SearchService } from './contract';
import { isQuestion } from './question';

interface Result {
  id: string;
  kind: string;
  title: string;
  path: string;
  line: number;
  heading: string;
  snippet: string;
}

export default definePlugin({
  activate({ actions, catalog, provide, ui, use }) {
    const index = use(SearchIndex);
    const searcher: SearchService = {
      async find(query, { among, limit, every, signal } = {}) {
        const hits = await index.search(query, { among, limit, signal, match: every ? 'every' : 'best' });
        const best = hits[0]?.score ?? 1;
        return hits.map(({ item, score, heading, snippet, line }) => ({
          item,
          score: score / best,
          heading,
          snippet,
          line,
        }));
      },
    };
    provide(Search, searcher);
    actions.handle<{ query: string; kind?: string; limit: number }, Result[]>('catalog.search', {
      async run({ query, kind, limit }, { signal, surface }) {
        const kinds = catalog.kinds();
        if (kind !== undefined && !kinds.includes(kind)) {
          throw new WorkbenchError(
            'invalid-input',
            `There is no kind "${kind}". The kinds are: ${kinds.join(', ')}.${didYouMean(kind, kinds)}`,
          );
        }
        const hits = await searcher.find(query, { among: await catalog.list(kind), limit, signal });
        if (surface === 'cli' && isQuestion(query) && (await index.shouldOfferMeaning()))
          ui.notify('info', 'This search goes by words. "vwb index --semantic" adds search by meaning.');
        return hits.map(({ item: { id, kind, title, path }, line, heading, snippet }) => ({
          id,
          kind,
          title,
          path,
          line,
          heading,
          snippet,
        }));
      },
      format: (results, { bold, dim }) =>
        results
          .map(({ id, title, path, line, heading, snippet }) =>
            [`${bold(title)}  ${id}`, dim(`${path}:${line}  ${heading}`.trimEnd()), snippet]
              .filter(Boolean)
              .join('\n  '),
          )
          .join('\n') || 'Nothing matches.',
    });
  },
});
