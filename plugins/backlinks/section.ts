import {
  bodyLineOf,
  html,
  withoutLinks,
  type Html,
  type Item,
  type Page,
  type LinkType,
  type PageSection,
  type PluginContext,
} from '../../src/api';

const MAX_SOURCES = 30;
const MAX_QUOTES = 3;
const QUOTE_LENGTH = 220;
const STRUCTURAL: (LinkType | undefined)[] = ['parent', 'blocks', 'blocked-by'];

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
    .replace(/^[\s>|*-]*(\[[ xX]\] |#+ )?|\*\*|`/g, '')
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

/** By the line of each of its links. */
function quotesOf({ links }: Item, text: string): Map<number, string> {
  const lines = text.split('\n');
  const bodyLine = bodyLineOf(text);
  const fieldAt = (line: number): string | undefined =>
    lines
      .slice(0, line)
      .findLast(above => /^[\w-]+:/.test(above))
      ?.split(':')[0];
  const quoteAt = (line: number): string =>
    line < bodyLine ? `In its "${fieldAt(line)}" field` : quoteOf(lines[line - 1] ?? '');
  return new Map([...new Set(links.map(({ line }) => line))].map(line => [line, quoteAt(line)]));
}

function renderSource({ item, quotes }: Source): Html {
  const link = html`<a href="#" data-link="${item.key}">${item.title}</a>`;
  // A thread's id is generated, and tells nobody anything.
  const name = item.role === 'thread' ? 'review thread' : item.id;
  const facts = html`<span class="muted">${[name, item.status].filter(Boolean).join(' · ')}</span>`;
  return html`<li>${link} ${facts}${quotes.map(text => html`<p>${text}</p>`)}</li>`;
}

function renderBacklinks(live: Backlinks | undefined): Html {
  if (!live?.total) return html``;
  const more = live.total - live.sources.length;
  const rest = more > 0 && html`<p class="muted">and ${more} more. The links command lists them all.</p>`;
  return html`<aside class="backlinks" aria-label="Backlinks"><h2>Linked from ${live.total} ${live.total === 1 ? 'item' : 'items'}</h2><ul>${live.sources.map(renderSource)}</ul>${rest}</aside>`;
}

export function backlinksSection({ catalog, files }: PluginContext): PageSection<Backlinks> {
  /** An item is quoted on many pages, and is replaced when its file changes. */
  const known = new WeakMap<Item, Map<number, string>>();

  async function withQuotes(item: Item, lineNumbers: Set<number>): Promise<Source> {
    if (!known.has(item)) {
      const text = item.text === undefined && item.path ? await files.read(item.path).catch(() => '') : '';
      // A copy, since a part of a string keeps all of that string in memory.
      known.set(item, structuredClone(quotesOf(item, text)));
    }
    const quotes = [...lineNumbers].slice(0, MAX_QUOTES).flatMap(line => known.get(item)?.get(line) || []);
    return { item, quotes };
  }

  async function sourcesOf({ item, path, site }: Page): Promise<[Item, Set<number>][]> {
    const linesByItem = new Map<Item, Set<number>>();
    for (const { from, line } of await catalog.linksTo(item ?? path)) {
      // The preview shows parts and blockers as what they are.
      if (!site && from.links.some(link => link.line === line && STRUCTURAL.includes(link.type))) continue;
      linesByItem.set(from, (linesByItem.get(from) ?? new Set<number>()).add(line));
    }
    return [...linesByItem];
  }
  const quoted = (all: [Item, Set<number>][]): Promise<Source[]> =>
    Promise.all(all.slice(0, MAX_SOURCES).map(([item, lines]) => withQuotes(item, lines)));

  return {
    id: 'backlinks',
    place: 'footer',
    appliesTo: ({ item }) => item !== undefined,
    async load({ page }) {
      const all = await sourcesOf(page);
      return { total: all.length, sources: await quoted(all) };
    },
    render: (_block, live) => renderBacklinks(live),
    // A site's reader has no command that lists the rest.
    async publish({ page }) {
      const all = await sourcesOf(page);
      const rest = all.slice(MAX_SOURCES).map(([item]) => ({ item, quotes: [] }));
      return renderBacklinks({ total: all.length, sources: [...(await quoted(all)), ...rest] });
    },
  };
}
