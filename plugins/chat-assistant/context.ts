// Finds what in the project bears on a question: the items that search ranks first, and those linked to them.
import type { Item, PluginContext } from '../../src/api';
import { Search } from '../search/contract';
import type { Options } from './options';

const MAX_IDS = 8;

async function named({ catalog }: PluginContext, question: string): Promise<Item[]> {
  const ids = new Set(question.match(/[\w:]+(?:-\w+)+/g)?.slice(0, MAX_IDS));
  const links = await Promise.all([...ids].map(id => catalog.resolve(id)));
  return links.flatMap(link => link?.item ?? []);
}

async function matching(
  ctx: PluginContext,
  question: string,
  { similarity, limit }: Options,
  signal: AbortSignal,
): Promise<Item[]> {
  // What a person quotes in a conversation need not be in any item.
  const hits = await ctx.use(Search).find(question.replace(/["“”]/g, ' '), { limit, signal });
  return hits.filter(({ score }) => score >= similarity).map(({ item }) => item);
}

async function neighboursOf({ catalog }: PluginContext, item: Item): Promise<Item[]> {
  const outgoing = await Promise.all(item.links.map(({ target }) => catalog.resolve(target, item.path)));
  return [
    ...outgoing.flatMap(link => link?.item ?? []),
    ...(await catalog.linksTo(item)).map(({ from }) => from),
  ];
}

/** At most `limit` matches, then at most as many again for each step along their links. */
export async function gather(
  ctx: PluginContext,
  question: string,
  options: Options,
  signal: AbortSignal,
): Promise<Item[]> {
  const found = new Map<string, Item>();
  const take = (items: Item[]): Item[] => {
    const fresh = [...new Map(items.map(item => [item.key, item])).values()].filter(
      ({ key }) => !found.has(key),
    );
    const taken = fresh.slice(0, options.limit);
    for (const item of taken) found.set(item.key, item);
    return taken;
  };
  let edge = take([...(await named(ctx, question)), ...(await matching(ctx, question, options, signal))]);
  for (let step = 0; step < options.depth; step++)
    edge = take((await Promise.all(edge.map(item => neighboursOf(ctx, item)))).flat());
  return [...found.values()];
}

export async function contentOf({ files }: PluginContext, item: Item): Promise<string> {
  const isWholeFile = item.path.endsWith('.md') || (item.text === undefined && item.path !== '');
  return isWholeFile ? files.read(item.path, { unsaved: true }) : (item.text ?? item.title);
}

export function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}\n[cut off]` : text;
}
