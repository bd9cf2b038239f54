import type { RankOptions } from '../contract';
import { Term, type Reach } from './term';
import { UNSPACED, WORD, fold, isStopWord, partsOf, spaced } from './vocabulary';

const MAX_TERMS = 64;
const LITERAL_TERMS = 3;
/** In a longer query, a short word inside another is nearly always an accident. */
const SHORT_QUERY = 2;
const MIN_LENGTH = { start: 3, inside: 5 };

export interface Query {
  /** In the order typed. */
  terms: Term[];
  /** Text that an item must hold as it was typed. The index knows only words, so this is checked by reading. */
  required: RegExp[];
  /** Identifiers and punctuated words. An item gains by holding them as typed. */
  preferred: RegExp[];
  /** It is one required text, so its words stand together in every hit. */
  isOneLiteral?: boolean;
}

interface Chunk {
  text: string;
  isQuoted: boolean;
  words: string[];
  /** Identifiers of several parts, each as one word. */
  compounds: string[];
  /** Whether its words say all that it does. */
  isPlain: boolean;
}

function chunkOf(text: string, isQuoted: boolean): Chunk {
  // The lone character that ends a run of pairs is already in the last pair.
  const inPairs = text.replace(UNSPACED, run => spaced(run).replace(/(?<=\S) \S $/u, ' '));
  const split = (inPairs.replace(/[^\p{L}\p{N}\p{M}_]/gu, ' ').match(WORD) ?? []).map(partsOf);
  const words = split.flat();
  const compounds = split.filter(parts => parts.length > 1).map(parts => parts.join(''));
  return { text, isQuoted, words, compounds, isPlain: words.length === 1 && words[0] === text.toLowerCase() };
}

/** A quote that is never closed is only punctuation. */
function chunksOf(query: string, hasPhrases: boolean): Chunk[] {
  return [...fold(query).matchAll(hasPhrases ? /"([^"]*[^"\s][^"]*)"|\S+/g : /\S+/g)].map(([whole, phrase]) =>
    chunkOf(phrase?.trim() ?? whole, phrase !== undefined),
  );
}

function asTyped({ text }: Chunk): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '\\s+'), 'i');
}

/** In the order typed. The longest words tend to say the most. */
function longest(terms: readonly Term[], count: number): Term[] {
  const kept = new Set(terms.toSorted((a, b) => b.text.length - a.text.length).slice(0, count));
  return terms.filter(term => kept.has(term));
}

function queryOf(chunks: Chunk[], isRequired: (chunk: Chunk) => boolean, wholeWords = false): Query {
  const hasKeyWords = chunks.some(({ words }) => !words.every(isStopWord));
  const isShort = chunks.flatMap(({ words }) => words).length <= SHORT_QUERY;
  function reachOf(word: string, chunk: Chunk): Reach {
    if (word.search(UNSPACED) === 0) return 'start';
    if (wholeWords) return 'word';
    if (isRequired(chunk) || isShort || word.length >= MIN_LENGTH.inside) return 'inside';
    return word.length >= MIN_LENGTH.start ? 'start' : 'word';
  }
  const terms = new Map<string, Term>();
  for (const chunk of chunks) {
    const keepsStopWords = !hasKeyWords || (isRequired(chunk) && chunk.isPlain);
    for (const word of [...chunk.words, ...chunk.compounds]) {
      if ((isStopWord(word) && !keepsStopWords) || terms.get(word)?.isRequired) continue;
      terms.set(word, new Term(word, reachOf(word, chunk), isRequired(chunk) && chunk.words.includes(word)));
    }
  }
  const literal = chunks.filter(({ isPlain, isQuoted }) => isQuoted || !isPlain);
  return {
    terms: longest([...terms.values()], MAX_TERMS),
    required: literal.filter(isRequired).map(asTyped),
    preferred: literal
      .filter(chunk => !isRequired(chunk))
      .map(chunk => chunkOf(chunk.text.replace(/^["'(]+|["').,:;?!]+$/g, ''), false))
      .filter(({ isPlain, words }) => !isPlain && !words.every(isStopWord))
      .slice(0, MAX_TERMS)
      .map(asTyped),
  };
}

/** The ways to read a query, strictest first. The first that finds anything is the answer. */
export function readingsOf(query: string, { match = 'best', wholeWords }: RankOptions): Query[] {
  const chunks = chunksOf(query, match !== 'prose');
  const [first] = chunks;
  if (!first) return [];
  const loose = queryOf(chunks, ({ isQuoted }) => isQuoted, wholeWords);
  if (match === 'prose') return [loose];
  const strict = queryOf(chunks, () => true, wholeWords);
  if (match === 'every' || loose.terms.length === 0) return [strict];
  if (chunks.length > 1 || first.isPlain || first.isQuoted) return [loose];
  // A lone id, path or identifier means itself. Failing that, it means all of its words, unless it is as short as "C#".
  if (first.text.search(UNSPACED) !== -1) return [strict, loose];
  const byWords = { ...strict, required: [], preferred: strict.required };
  if (/^\w+$/.test(first.text)) return [byWords];
  // The candidates are read for the whole text, so a few of its words are enough to find them.
  const whole = { ...strict, terms: longest(strict.terms, LITERAL_TERMS), isOneLiteral: true };
  return first.words.some(word => word.length === 1) ? [whole] : [whole, byWords];
}
