import { WorkbenchError, definePlugin, html, type Html, type Item } from '../../src/api';
import { Validation } from '../validation/contract';
import { cellOf, ofKinds, runQuery, type Column, type Query } from './query';
import { TypoFinder, type Typo } from './typos';

const DEFAULT_LIMIT = 100;
const DEFAULT_COLUMNS: Column[] = ['id', 'title', 'status', 'tags'];

function linkTo(item: Item, text: string): Html {
  return html`<a href="#" data-link="${item.key}">${text}</a>`;
}

function list(items: Item[]): Html {
  return html`<ul>${items.map(item => html`<li>${linkTo(item, item.title)} <span class="muted">${[item.id, item.status].filter(Boolean).join(' · ')}</span></li>`)}</ul>`;
}

function table(items: Item[], { columns = DEFAULT_COLUMNS, sort, order }: Query): Html {
  const linked = columns.includes('title') ? 'title' : columns[0];
  const sorted = html` aria-sort="${order === 'desc' ? 'descending' : 'ascending'}"`;
  const head = columns.map(
    column =>
      html`<th scope="col"${column === sort && sorted}><button type="button" data-column="${column}">${column}</button></th>`,
  );
  const cell = (item: Item, column: Column): Html =>
    html`<td>${column === linked ? linkTo(item, cellOf(item, column)) : cellOf(item, column)}</td>`;
  return html`<table><thead><tr>${head}</tr></thead><tbody>${items.map(item => html`<tr>${columns.map(column => cell(item, column))}</tr>`)}</tbody></table>`;
}

function results(items: Item[], query: Query): Html {
  if (items.length === 0) return html`<p class="muted">No items match.</p>`;
  const shown = items.slice(0, query.limit ?? DEFAULT_LIMIT);
  const count =
    shown.length < items.length && html`<p class="muted">Showing ${shown.length} of ${items.length}.</p>`;
  return html`<div class="query">${query.view === 'list' ? list(shown) : table(shown, query)}${count}</div>`;
}

export default definePlugin({
  activate(ctx) {
    const finder = new TypoFinder(ctx);
    ctx.blocks.register<Query | null, { items: Item[]; typos: Typo[] }>({
      language: 'vector-query',
      load: async (query, { page }) => ({
        items: await runQuery(ctx, query ?? {}, page.path),
        typos: await finder.typosIn(query ?? {}),
      }),
      faults: (_query, { typos }) => typos,
      render: (query, _block, live) =>
        live
          ? html`${results(live.items, query ?? {})}${live.typos.map(({ message }) => html`<p class="problem warning">${message}</p>`)}`
          : html`<p class="muted">Searching…</p>`,
    });
    const rule = ctx.useOptional(Validation)?.addFenceRule({
      languages: /^vector-query$/,
      async check({ kind, ...query }) {
        // A list below its key is not passed, and a placeholder may stand for any kind.
        const kinds = kind?.length && !String(kind).includes('#{') ? kind : undefined;
        try {
          if (kinds) await ofKinds(ctx, kinds);
          return await finder.typosIn({ ...query, kind: kinds });
        } catch (error) {
          if (error instanceof WorkbenchError) return [{ key: 'kind', message: error.reason }];
          throw error;
        }
      },
    });
    if (rule) ctx.own(rule);
  },
});
