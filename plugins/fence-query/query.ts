import {
  WorkbenchError,
  didYouMean,
  isRecord,
  normalStatus,
  wikilinkAt,
  type Item,
  type PluginContext,
} from '../../src/api';
import { Search } from '../search/contract';

export type Column = 'id' | 'title' | 'kind' | 'type' | 'status' | 'phase' | 'tags';
type AnyOf = string | number | (string | number)[];

export interface Query extends Partial<
  Record<'kind' | 'role' | 'type' | 'status' | 'phase' | 'priority' | 'tag', AnyOf>
> {
  link?: string;
  text?: string | number;
  view?: 'table' | 'list';
  columns?: Column[];
  sort?: Column;
  order?: 'asc' | 'desc';
  limit?: number;
}

/** A source that was written before items had these keeps them in its data. */
export function factOf({ data, ...item }: Item, name: 'type' | 'priority'): string {
  return item[name] ?? (isRecord(data) && typeof data[name] === 'string' ? data[name] : '');
}

export function cellOf(item: Item, column: Column): string {
  if (column === 'tags') return item.tags.join(', ');
  return column === 'type' ? factOf(item, column) : (item[column] ?? '');
}

function matches(wanted: AnyOf | undefined, values: string[]): boolean {
  return (
    wanted === undefined ||
    [wanted].flat().some(one => values.some(value => normalStatus(value) === normalStatus(String(one))))
  );
}

export async function ofKinds(
  { catalog }: PluginContext,
  wanted: AnyOf | undefined,
): Promise<readonly Item[]> {
  if (wanted === undefined) return catalog.list();
  const kinds = [...new Set([wanted].flat().map(String))];
  const known = catalog.kinds();
  const unknown = kinds.find(kind => !known.includes(kind));
  if (unknown !== undefined)
    throw new WorkbenchError(
      'unknown-kind',
      `There is no kind "${unknown}".${didYouMean(unknown, known) || ` The kinds are: ${known.join(', ')}.`}`,
    );
  return (await Promise.all(kinds.map(kind => catalog.list(kind)))).flat();
}

/** Every match, in order. `from` is the page that holds the query. */
export async function runQuery(ctx: PluginContext, query: Query, from: string): Promise<Item[]> {
  let items = (await ofKinds(ctx, query.kind)).filter(
    item =>
      matches(query.type, [cellOf(item, 'type')]) &&
      matches(query.status, [cellOf(item, 'status')]) &&
      matches(query.role, [item.role ?? '']) &&
      matches(query.phase, [item.phase ?? '']) &&
      matches(query.priority, [factOf(item, 'priority')]) &&
      matches(query.tag, item.tags),
  );
  if (query.link !== undefined) {
    const name = wikilinkAt(query.link)?.target ?? query.link;
    const target = await ctx.catalog.resolve(name === 'this' ? `/${from}` : name, from);
    if (!target)
      throw new WorkbenchError('broken-link', `Nothing is called "${query.link}". Correct "link".`);
    const linking = new Set(
      (await ctx.catalog.linksTo(target.item ?? target.path)).map(link => link.from.key),
    );
    items = items.filter(({ key }) => linking.has(key));
  }
  if (query.text !== undefined) {
    const search = ctx.useOptional(Search);
    if (!search) throw new WorkbenchError('plugin-off', '"text" needs the search plugin, which is off.');
    // The page always holds the words, in the query itself.
    const among = items.filter(({ path }) => path !== from);
    items = (await search.find(String(query.text), { among, every: true })).map(({ item }) => item);
  }
  const column = query.sort ?? (query.text === undefined ? 'id' : undefined);
  const { compare } = new Intl.Collator('en', { numeric: true });
  if (column) items.sort((a, b) => compare(cellOf(a, column), cellOf(b, column)));
  return query.order === 'desc' ? items.reverse() : items;
}
