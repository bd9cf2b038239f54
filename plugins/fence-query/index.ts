import { definePlugin, html, type Html, type Item } from '../../src/api';
import { cellOf, runQuery, type Column, type Query } from './query';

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

export default definePlugin({
  activate(ctx) {
    ctx.blocks.register<Query | null, Item[]>({
      language: 'vector-query',
      load: (query, { page }) => runQuery(ctx, query ?? {}, page.path),
      render(query, _block, items) {
        if (!items?.length) return html`<p class="muted">${items ? 'No items match.' : 'Searching…'}</p>`;
        const shown = items.slice(0, query?.limit ?? DEFAULT_LIMIT);
        const count =
          shown.length < items.length &&
          html`<p class="muted">Showing ${shown.length} of ${items.length}.</p>`;
        return html`<div class="query">${query?.view === 'list' ? list(shown) : table(shown, query ?? {})}${count}</div>`;
      },
    });
  },
});
