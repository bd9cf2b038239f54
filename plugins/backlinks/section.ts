import {
  html,
  readFrontmatter,
  withoutLinks,
  type Html,
  type Item,
  type PageSection,
  type PluginContext,
} from '../../src/api';

const MAX_SOURCES = 30;
const MAX_QUOTES = 3;
const QUOTE_LENGTH = 220;

interface Source {
  item: Item;
  quotes: string[];
}

interface Backlinks {
  total: number;
  sources: Source[];
}

/** The line as a reader would see it, cut around its first link. */
function quoteOf(line: string): string {
  const start = Math.max(0, line.indexOf('[[') - QUOTE_LENGTH / 2);
  const cut = line.slice(start, start + QUOTE_LENGTH);
  const words = withoutLinks(cut)
    .replace(/^[\s>|*-]*(\[[ xX]\] )?|\*\*|`/g, '')
    .trim();
  const isTableRow = /^\s*\|/.test(line);
  const plain = isTableRow
    ? words
        .split('|')
        .map(cell => cell.trim())
        .filter(Boolean)
        .join(' · ')
    : words;
  return `${start > 0 ? '…' : ''}${plain}${line.length > start + QUOTE_LENGTH ? '…' : ''}`;
}

function renderSource({ item, quotes }: Source): Html {
  const link = html`<a href="#" data-link="${item.key}">${item.title}</a>`;
  // A thread's id is generated, and tells nobody anything.
  const name = item.role === 'thread' ? 'review thread' : item.id;
  const facts = html`<span class="muted">${[name, item.status].filter(Boolean).join(' · ')}</span>`;
  return html`<li>${link} ${facts}${quotes.map(text => html`<p>${text}</p>`)}</li>`;
}

export function backlinksSection({ catalog, files }: PluginContext): PageSection<Backlinks> {
  async function withQuotes(item: Item, lineNumbers: Set<number>): Promise<Source> {
    const text = item.text === undefined && item.path ? await files.read(item.path).catch(() => '') : '';
    const lines = text.split('\n');
    const bodyLine = readFrontmatter(text)?.bodyLine ?? 1;
    const fieldAt = (line: number): string | undefined =>
      lines
        .slice(0, line)
        .findLast(above => /^[\w-]+:/.test(above))
        ?.split(':')[0];
    const quotes = [...lineNumbers]
      .slice(0, MAX_QUOTES)
      .map(line => (line < bodyLine ? `In its "${fieldAt(line)}" field` : quoteOf(lines[line - 1] ?? '')));
    return { item, quotes: quotes.filter(Boolean) };
  }

  return {
    id: 'backlinks',
    place: 'footer',
    appliesTo: ({ item }) => item !== undefined,
    async load({ page }) {
      const linesByItem = new Map<Item, Set<number>>();
      for (const { from, line } of await catalog.linksTo(page.item ?? page.path)) {
        linesByItem.set(from, (linesByItem.get(from) ?? new Set<number>()).add(line));
      }
      const shown = [...linesByItem].slice(0, MAX_SOURCES);
      return {
        total: linesByItem.size,
        sources: await Promise.all(shown.map(([item, lines]) => withQuotes(item, lines))),
      };
    },
    render(_block, live) {
      if (!live?.total) return html``;
      const more = live.total - live.sources.length;
      const rest = more > 0 && html`<p class="muted">and ${more} more. The links command lists them all.</p>`;
      return html`<aside class="backlinks" aria-label="Backlinks"><h2>Linked from ${live.total} ${live.total === 1 ? 'item' : 'items'}</h2><ul>${live.sources.map(renderSource)}</ul>${rest}</aside>`;
    },
  };
}
