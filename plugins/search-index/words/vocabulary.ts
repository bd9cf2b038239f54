// What counts as a word, and when two words are the same.
import { stem } from 'porter2';

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could d did do does
  doing don done each for from had has have having he her here hers him his how i if in into is it its just ll m me might more
  most much my no nor not of on or other our ours re s shall she should so some such t than that the their theirs them then
  there these they this those to too us ve very was we were what when where which while who whom whose why will with would
  you your yours`.split(/\s+/),
);

/** English forms that no suffix rule reaches, as `base form form`. */
const IRREGULAR = new Map(
  `become became,begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,child children,
  choose chose chosen,come came,draw drew drawn,drive drove driven,eat ate eaten,fall fell fallen,feel felt,find found,
  fly flew flown,forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,go went gone goes,
  grow grew grown,hang hung,hear heard,hide hid hidden,hold held,index indices,keep kept,know knew known,lead led,
  lose lost,make made,mean meant,meet met,pay paid,person people,run ran,say said,see saw seen,sell sold,send sent,
  show shown,speak spoke spoken,spend spent,stick stuck,take took taken,teach taught,tell told,think thought,
  throw threw thrown,understand understood,win won,write wrote written`
    .split(/,\s*/)
    .flatMap(line => {
      const [base = '', ...forms] = line.split(' ');
      return forms.map(form => [form, base] as const);
    }),
);

/** Letters that Unicode does not decompose, and typographic quotes. */
const LOOKALIKES = new Map(
  `øo ØO łl ŁL đd ĐD ıi ßss œoe ŒOE æae ÆAE ’' “" ”"`.split(' ').map(pair => [pair[0], pair.slice(1)]),
);
const BEYOND_ASCII = /[\u0080-\uffff]+/g;
/** Scripts that put no spaces between words. */
export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー]+/gu;
const PART_BOUNDARY = /_+|(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** A word of a text that `spaced` returned. */
export const WORD = /[\w\u0080-\uffff]+/g;

export function isWordCode(code: number): boolean {
  const lower = code | 32;
  return code > 127 || (lower >= 97 && lower <= 122) || (code >= 48 && code <= 57) || code === 95;
}

function foldRun(run: string): string {
  const bare = run.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  return [...bare.normalize('NFC')].map(letter => LOOKALIKES.get(letter) ?? letter).join('');
}

/** Without accents or variant forms. Case stays, since it divides identifiers, and so do line breaks. */
export function fold(text: string): string {
  return text.replace(BEYOND_ASCII, foldRun);
}

/** Each character with the next. The last stands alone, so that every character starts a word. */
function pairsOf(run: string): string {
  return ` ${[...run].map((character, at, all) => character + (all[at + 1] ?? '')).join(' ')} `;
}

/** Folded, with only ASCII between its words. Text without spaces becomes overlapping pairs of characters. */
export function spaced(text: string): string {
  return text.replace(BEYOND_ASCII, run =>
    foldRun(run)
      .replace(/[^\p{L}\p{N}\p{M}_]/gu, ' ')
      .replace(UNSPACED, pairsOf),
  );
}

/** `taxRate` and `TAX_RATE` both give `tax` and `rate`. */
export function partsOf(word: string): string[] {
  if (/^[A-Z]?[a-z\d]+$/.test(word)) return [word.toLowerCase()];
  return word.split(PART_BOUNDARY).flatMap(part => part.toLowerCase() || []);
}

export const isStopWord = (word: string): boolean => STOP_WORDS.has(word);

/** `word` is in lower case. */
export function stemOf(word: string): string {
  return stem(IRREGULAR.get(word) ?? word);
}

const formsByStem = new Map<string, string[]>();

export function irregularFormsOf(word: string): string[] {
  if (formsByStem.size === 0) {
    for (const [form, base] of IRREGULAR)
      formsByStem.set(stem(base), [...(formsByStem.get(stem(base)) ?? []), form]);
  }
  return formsByStem.get(stemOf(word)) ?? [];
}

/** The stems of a text's words, without stop words. An identifier gives its parts and itself. */
export function keyTermsOf(text: string): Set<string> {
  const words = (spaced(text).match(WORD) ?? []).flatMap(word => {
    const parts = partsOf(word);
    return parts.length > 1 ? [...parts, parts.join('')] : parts;
  });
  return new Set(words.filter(word => !isStopWord(word)).map(stemOf));
}

export function sharedCount(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared;
}

/** The share of their terms that two texts have in common. */
export function overlapOf(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = sharedCount(a, b);
  return shared === 0 ? 0 : shared / (a.size + b.size - shared);
}
