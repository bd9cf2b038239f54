// Finds what in the project bears on a question: the items that share its words, and those linked to them.
import type { Item, PluginContext } from '../../src/api';
import { Search } from '../search/contract';
import type { Options } from './options';

/** Each costs one search. */
const MAX_WORDS = 8;
const COMMON = new Set(
  'about and are can could did does for from has have how into its not our please should show tell that the their there this use was were what when where which who why will with would you your'.split(
    ' ',
  ),
);

function keywordsOf(question: string): string[] {
  const words = [...new Intl.Segmenter(undefined, { granularity: 'word' }).segment(question.toLowerCase())]
    .filter(({ segment, isWordLike }) => isWordLike && !COMMON.has(segment) && !/^[a-z]{1,2}$/.test(segment))
    // Search matches inside words, so a singular finds both forms.
    .map(({ segment }) => segment.replace(/(?<=[a-z]{4})['’]?s$|"/g, ''));
  return [...new Set(words)].sort((a, b) => b.length - a.length).slice(0, MAX_WORDS);
}

async function named({ catalog }: PluginContext, question: string): Promise<Item[]> {
  const ids = new Set(question.match(/[\w:]+(?:-\w+)+/g)?.slice(0, MAX_WORDS));
  const links = await Promise.all([...ids].map(id => catalog.resolve(id)));
  return links.flatMap(link => link?.item ?? []);
}

/** A word counts for more the fewer items have it, and a little more for the items that search ranks first. */
async function matching(
  ctx: PluginContext,
  question: string,
  { similarity }: Options,
  signal: AbortSignal,
): Promise<Item[]> {
  const total = (await ctx.catalog.list()).length;
  const scores = new Map<string, { item: Item; score: number }>();
  for (const word of keywordsOf(question)) {
    const hits = await ctx.use(Search).find(word, { signal });
    for (const [rank, { item }] of hits.entries()) {
      const weight = Math.log(1 + total / hits.length) * (1 + 0.2 / (rank + 1));
      scores.set(item.key, { item, score: (scores.get(item.key)?.score ?? 0) + weight });
    }
  }
  const ranked = [...scores.values()].sort((a, b) => b.score - a.score);
  return ranked.filter(({ score }) => score >= similarity * (ranked[0]?.score ?? 0)).map(({ item }) => item);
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
