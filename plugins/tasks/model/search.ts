import { distance } from 'fastest-levenshtein';
import type { Item } from '../../../src/api';
import type { RankOptions, SearchIndexService } from '../../search-index/contract';
import type { Task } from '../contract';

const TEXT_FIELDS = ['title', 'slug', 'body'] as const;
const CLAUSE = /([+-]?)(?:(id|title|slug|body):)?(?:"([^"]*)"?|(\S+))/g;
const WORD = /[\p{L}\p{N}_]+/gu;
/** These scripts put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const LETTER = /[\p{L}\p{N}_]/u;

const MIN_QUESTION_WORDS = 4;
const MAX_ANSWERS = 10;
const MAX_SIMILAR = 3;

export type Similar = Pick<Task, 'id' | 'title' | 'status'>;

type Test = (text: string) => boolean;

function isJoined(outer: string | undefined, inner: string | undefined): boolean {
  return outer !== undefined && LETTER.test(outer) && !UNSPACED.test(outer + inner);
}

/** Boundaries are checked only at a hit, which is much faster than a pattern that looks behind everywhere. */
function wordsTest(term: string, isPhrase: boolean): Test {
  const words = term.match(isPhrase ? WORD : /[\p{L}\p{N}_*?]+/gu) ?? [];
  const source = words
    .join('[^\\p{L}\\p{N}_]+')
    .replace(/^\*+|\*+$/g, '')
    .replace(/\*+/g, '[\\p{L}\\p{N}_]*')
    .replaceAll('?', '[\\p{L}\\p{N}_]');
  if (source === '') return () => term.includes('*');
  const pattern = new RegExp(source, /^\w+$/.test(source) ? 'gi' : 'giu');
  const [isOpenAtStart, isOpenAtEnd] = [words[0]?.startsWith('*'), words.at(-1)?.endsWith('*')];
  return text => {
    pattern.lastIndex = 0;
    for (let hit; (hit = pattern.exec(text));) {
      const end = pattern.lastIndex;
      const startsWord = isOpenAtStart || !isJoined(text[hit.index - 1], text[hit.index]);
      if (startsWord && (isOpenAtEnd || !isJoined(text[end], text[end - 1]))) return true;
    }
    return false;
  };
}

function fuzzyTest(word: string, edits: number): Test {
  const isNear = (other: string): boolean =>
    Math.abs(other.length - word.length) <= edits && distance(word, other) <= edits;
  return text => text.toLowerCase().match(WORD)?.some(isNear) ?? false;
}

/** Asks the one ranker about tasks. */
export class TaskSearch {
  constructor(
    private readonly index: SearchIndexService,
    private readonly items: () => Promise<readonly Item[]>,
  ) {}

  /** The tasks that hold every word, even inside another, best first. A question that none holds gets its best answers. */
  async rank(tasks: readonly Task[], text: string): Promise<Task[]> {
    if (text.trim() === '') return [...tasks];
    // A task's body is often one line, which would otherwise outweigh a title.
    const weights = { keys: 0, section: 0, title: 5 };
    const found = await this.ask(tasks, text, { match: 'every', weights });
    const isQuestion = text.trim().split(/\s+/).length >= MIN_QUESTION_WORDS;
    return found.length === 0 && isQuestion ? this.ask(tasks, text, { weights, limit: MAX_ANSWERS }) : found;
  }

  /** The query strings of the Beans CLI: `cart`, `car*`, `cart~2`, `"empty cart"`, `title:cart`, `+must`, `-never`. */
  async filter(tasks: readonly Task[], query: string): Promise<Task[]> {
    const tests = new Map(['+', '-', ''].map(sign => [sign, [] as ((task: Task) => boolean)[]]));
    for (const [whole, sign = '', field, phrase, word] of query.matchAll(CLAUSE)) {
      if (whole === 'AND' || whole === 'OR') continue;
      const term = (phrase ?? word ?? '').toLowerCase();
      const isWord = phrase === undefined && /^[a-z\d]+$/.test(term);
      // The index has the title and the body. Patterns and phrases are tested on the text itself.
      const indexed = isWord ? await this.holdersOf(tasks, term, field) : undefined;
      const fields = TEXT_FIELDS.filter(name => (!field || name === field) && (!indexed || name === 'slug'));
      const fuzzy = phrase === undefined ? /^(.+)~(\d?)$/.exec(term) : null;
      const test = fuzzy
        ? fuzzyTest(fuzzy[1] ?? '', Number(fuzzy[2] || 1))
        : wordsTest(term, word === undefined);
      const isId = (task: Task): boolean => (field ?? 'id') === 'id' && task.id.toLowerCase() === term;
      tests
        .get(sign)
        ?.push(task => indexed?.has(task) || fields.some(name => test(task[name])) || isId(task));
    }
    const [must = [], never = [], any = []] = tests.values();
    const needsOne = must.length === 0 && any.length > 0;
    return tasks.filter(
      task =>
        must.every(test => test(task)) &&
        !never.some(test => test(task)) &&
        (!needsOne || any.some(test => test(task))),
    );
  }

  /** Older tasks that are probably the same work. */
  async similarTo({ title, body, path }: Task): Promise<Similar[]> {
    const others = (await this.items()).filter(item => item.path !== path);
    const found = await this.index.duplicatesOf({ title, text: body }, others);
    return found.slice(0, MAX_SIMILAR).map(({ id, title, status = '' }) => ({ id, title, status }));
  }

  private async holdersOf(
    tasks: readonly Task[],
    word: string,
    field: string | undefined,
  ): Promise<Set<Task>> {
    const searches = (name: string): number => Number(!field || field === name);
    const weights = {
      title: searches('title'),
      body: searches('body'),
      summary: 0,
      values: 0,
      keys: 0,
      section: 0,
    };
    return new Set(await this.ask(tasks, word, { match: 'every', wholeWords: true, weights }));
  }

  private async ask(tasks: readonly Task[], query: string, options: RankOptions): Promise<Task[]> {
    const items = new Map((await this.items()).map(item => [item.path, item]));
    const byPath = new Map(tasks.map(task => [task.path, task]));
    const among = tasks.flatMap(({ path }) => items.get(path) ?? []);
    return (await this.index.rank(query, { ...options, among })).flatMap(
      ({ item }) => byPath.get(item.path) ?? [],
    );
  }
}

/** A sentence to follow the news of a new task, or nothing. */
export function duplicateNote(similar: readonly Similar[]): string {
  const names = similar.map(({ id, title, status }) => `${id} "${title}" (${status})`);
  return names.length > 0 ? `It may be a duplicate of ${names.join(', or ')}.` : '';
}
