import type { Hit } from './data';
import type { Ranking } from './ranking';

const SHOWN = 20;

function rowOf([address, title, facts, summary]: Hit, root: URL): HTMLElement {
  const part = (tag: string, textContent: string): HTMLElement =>
    Object.assign(document.createElement(tag), { textContent });
  const link = Object.assign(document.createElement('a'), { href: new URL(address, root).href });
  link.append(part('strong', title), part('small', facts), part('span', summary));
  const row = document.createElement('li');
  row.append(link);
  return row;
}

function describe(total: number): string {
  if (total === 0) return 'No page has that.';
  return total > SHOWN ? `The best ${SHOWN} of ${total} pages` : `${total} ${total === 1 ? 'page' : 'pages'}`;
}

export function installSearch(box: HTMLElement, ranking: Ranking, root: URL): void {
  const input = box.querySelector('input') as HTMLInputElement;
  const panel = box.querySelector('.site-results') as HTMLElement;
  const [status, list] = [...panel.children] as [HTMLElement, HTMLElement];
  let searching = Promise.resolve();

  async function search(): Promise<void> {
    const query = input.value;
    const { note, hits } = await ranking.find(query, SHOWN).then(
      found => ({ note: describe(found.total), hits: found.hits }),
      (error: Error) => ({ note: error.message, hits: [] }),
    );
    if (query !== input.value) return;
    panel.hidden = query.trim() === '';
    status.textContent = note;
    list.replaceChildren(...hits.map(hit => rowOf(hit, root)));
  }

  input.addEventListener('input', () => (searching = search()));
  input.addEventListener('focus', () => (searching = search()));
  box.addEventListener('keydown', event => {
    const stops = [input, ...list.querySelectorAll('a')];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) stops[stops.indexOf(event.target as HTMLAnchorElement) + step]?.focus();
    else if (event.key === 'Enter' && event.target === input)
      void searching.then(() => list.querySelector('a')?.click());
    else if (event.key === 'Escape') {
      input.value = '';
      input.focus();
      panel.hidden = true;
    } else return;
    event.preventDefault();
  });
  for (const type of ['pointerdown', 'focusin'])
    document.addEventListener(type, ({ target }) => {
      if (!box.contains(target as Node)) panel.hidden = true;
    });
  document.addEventListener('keydown', event => {
    if (event.key !== '/' || (event.target as Element).closest('input, textarea, [contenteditable]')) return;
    event.preventDefault();
    input.focus();
  });
  // A quick reader may have typed before this script ran.
  if (input === document.activeElement) searching = search();
}
