import { defineView } from '../../../src/api/view';

interface Sorting {
  column: string;
  direction: 'ascending' | 'descending';
}

const { compare } = new Intl.Collator('en', { numeric: true });

function sortTable(element: HTMLElement, { column, direction }: Sorting): void {
  const headers = [...element.querySelectorAll('th')];
  const index = headers.findIndex(header => header.querySelector('button')?.dataset.column === column);
  const body = element.querySelector('tbody');
  if (!body || index === -1) return;
  headers.forEach((header, at) => (header.ariaSort = at === index ? direction : null));
  const textOf = (row: HTMLTableRowElement): string => row.cells[index]?.textContent ?? '';
  const sign = direction === 'ascending' ? 1 : -1;
  body.append(...[...body.rows].sort((a, b) => sign * compare(textOf(a), textOf(b))));
}

export default defineView({
  blocks: {
    'vector-query'({ element, id, page }) {
      const key = `query-sort:${id}`;
      function update(): void {
        const sorting = page.drafts.get<Sorting>(key);
        if (sorting) sortTable(element, sorting);
      }
      function onClick({ target }: Event): void {
        const button = (target as Element).closest<HTMLElement>('[data-column]');
        if (!button) return;
        const direction = button.parentElement?.ariaSort === 'ascending' ? 'descending' : 'ascending';
        page.drafts.set(key, { column: button.dataset.column, direction });
        update();
      }
      element.addEventListener('click', onClick);
      update();
      return { update, dispose: () => element.removeEventListener('click', onClick) };
    },
  },
});
