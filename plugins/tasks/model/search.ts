import { distance } from 'fastest-levenshtein';
import type { Task } from '../contract';

const TEXT_FIELDS = ['title', 'slug', 'body'] as const;
const CLAUSE = /([+-]?)(?:(id|title|slug|body):)?(?:"([^"]*)"?|(\S+))/g;
const WORD = /[\p{L}\p{N}_]+/gu;
/** These scripts put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const LETTER = /[\p{L}\p{N}_]/u;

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

/** The query strings of the Beans CLI: `cart`, `car*`, `cart~2`, `"empty cart"`, `title:cart`, `+must`, `-never`. */
export function queryMatcher(query: string): (task: Task) => boolean {
  const clauses = [...query.matchAll(CLAUSE)]
    .filter(([whole]) => whole !== 'AND' && whole !== 'OR')
    .map(([, sign, field, phrase, word]) => {
      const term = (phrase ?? word ?? '').toLowerCase();
      const fuzzy = phrase === undefined ? /^(.+)~(\d?)$/.exec(term) : null;
      const test = fuzzy
        ? fuzzyTest(fuzzy[1] ?? '', Number(fuzzy[2] || 1))
        : wordsTest(term, word === undefined);
      const fields = TEXT_FIELDS.filter(name => !field || name === field);
      const matches = (task: Task): boolean =>
        fields.some(name => test(task[name])) || ((field ?? 'id') === 'id' && task.id.toLowerCase() === term);
      return { sign, matches };
    });
  const [must = [], never = [], any = []] = ['+', '-', ''].map(wanted =>
    clauses.filter(({ sign }) => sign === wanted).map(({ matches }) => matches),
  );
  const needsOne = must.length === 0 && any.length > 0;
  return task =>
    must.every(test => test(task)) &&
    !never.some(test => test(task)) &&
    (!needsOne || any.some(test => test(task)));
}

function graded(text: string, word: string, equal: number, prefix: number, inside: number): number {
  const at = text.toLowerCase().indexOf(word);
  if (at !== 0) return at === -1 ? 0 : inside;
  return text.length === word.length ? equal : prefix;
}

function scoreOf(task: Task, word: string): number {
  const holds = (text: string): boolean => text.toLowerCase().includes(word);
  const code = task.id.slice(task.id.lastIndexOf('-') + 1);
  return (
    Math.max(graded(task.id, word, 1000, 500, 300), graded(code, word, 1000, 500, 300)) +
      graded(task.title, word, 200, 150, 100) +
      (holds(task.body) ? 20 : 0) +
      (task.tags.some(holds) ? 15 : 0) +
      ([task.status, task.type, task.priority].some(holds) ? 10 : 0) || Number(holds(task.slug))
  );
}

/** The tasks that hold every word of `text` somewhere, even inside a word. Best first; ties keep their order. */
export function rankByText(tasks: readonly Task[], text: string): Task[] {
  const words = text.toLowerCase().match(/\S+/g) ?? [];
  return tasks
    .map(task => ({ task, scores: words.map(word => scoreOf(task, word)) }))
    .filter(({ scores }) => !scores.includes(0))
    .map(({ task, scores }) => ({ task, score: scores.reduce((sum, score) => sum + score, 0) }))
    .sort((a, b) => b.score - a.score)
    .map(({ task }) => task);
}
