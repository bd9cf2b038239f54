// What belongs in a context although nothing links to it.
import { anchorOf, type Item, type PluginContext } from '../../src/api';
import { SearchIndex } from '../search-index/contract';
import { isRetired } from './graph';
import { WEIGHT, type Entry } from './ranking';

type Lead = Omit<Entry, 'anchors'> & { anchor?: string };

const MAX = { answers: 6, related: 3, mentions: 5 };
/** An answer needs this share of the best one's score. A related item needs this share of the title's words, or this cosine. */
const LEAST = { score: 0.5, coverage: 0.3, similarity: 0.45 };
/** Names that many folders hold, so that a bare mention points to no one file. */
const COMMON_NAME = /^(index|main|mod|lib|__init__|readme|types|utils)\.[^/]*$/i;

type Context = PluginContext<unknown>;

/** One word that names nothing is a mistyped id, and so is a path with a space in it. */
export function isQuestion(text: string): boolean {
  const words = text.trim().split(/\s+/);
  return words.length > (text.includes('/') ? 2 : 1) || /[?？\p{sc=Hiragana}]|\p{sc=Han}{4}/u.test(text);
}

export async function answersTo({ catalog, use }: Context, question: string): Promise<Lead[]> {
  const among = (await catalog.list()).filter(({ role }) => role !== 'record');
  const hits = await use(SearchIndex).search(question, { among, limit: MAX.answers });
  const best = hits[0]?.score ?? 0;
  return hits
    .filter(({ score }) => score >= LEAST.score * best)
    .map(({ item, heading }, rank) => ({
      item,
      weight: WEIGHT.target - 4 * rank,
      why: 'matches the question',
      anchor: heading ? anchorOf(heading) : undefined,
    }));
}

/** Decisions and lessons in force on the item's subject, among those for which `isNew` holds. */
export async function relatedTo(
  { catalog, use }: Context,
  { title }: Item,
  isNew: (item: Item) => boolean,
): Promise<Lead[]> {
  const among = (await catalog.list()).filter(
    item => (item.role === 'decision' || item.role === 'note') && !isRetired(item) && isNew(item),
  );
  const hits = await use(SearchIndex).rank(title, {
    among,
    match: 'prose',
    limit: MAX.related,
    weights: { keys: 0 },
  });
  return hits
    .filter(({ coverage, similarity = 0 }) => coverage >= LEAST.coverage || similarity >= LEAST.similarity)
    .map(({ item, coverage }, rank) => ({
      item,
      weight: WEIGHT.similar - rank,
      why: `not linked, but related: ${coverage >= LEAST.coverage ? 'shares words with' : 'close in meaning to'} its title`,
    }));
}

/** Notes whose text names a file, by its path or by the end of that. */
export async function mentionsOf({ catalog, use }: Context, path: string): Promise<Item[]> {
  const steps = path.split('/');
  const name = steps.at(-1) ?? path;
  const endings = steps
    .map((_, at) => steps.slice(at).join('/'))
    .filter((end, at) => !at || !COMMON_NAME.test(end));
  const isAboutNamesake = ({ files }: Item): boolean =>
    files.some(file => file !== path && file.endsWith(`/${name}`));
  const among = (await catalog.list()).filter(item => item.role === 'note' && !isRetired(item));
  const hits = await use(SearchIndex).rank(endings.at(-1) ?? path, {
    among,
    match: 'every',
    limit: 4 * MAX.mentions,
  });
  const found: Item[] = [];
  for (const { item } of hits) {
    const written = new Set((await catalog.content(item).catch(() => '')).match(/[\w./-]*\w/g));
    if (endings.some(end => written.has(end) && (end === path || !isAboutNamesake(item)))) found.push(item);
  }
  return found.slice(0, MAX.mentions);
}
