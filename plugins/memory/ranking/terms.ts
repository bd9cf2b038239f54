// Turns text into the terms that recall compares.
import { stem } from 'porter2';

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could d did do does
  doing done each for from had has have having he her here hers him his how i if in into is it its just ll m me might more
  most much my no nor not of on or other our ours re s shall she should so some such t than that the their theirs them then
  there these they this those to too us ve very was we were what when where which while who whom whose why will with would
  you your yours`.split(/\s+/),
);

/** English forms that no suffix rule reaches, as `base form form`. */
const BASE_FORMS = new Map(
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

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー';
const TOKEN = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}_])+`, 'gu');
const ASCII_TOKEN = /\w+/g;
const PART_BOUNDARY = /_+|(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const MAX_KNOWN_TOKENS = 50_000;

/** A stop word is a term with this in front, and counts only in a query that has no other. */
const STOP = ' ';
export const isStop = (term: string): boolean => term.startsWith(STOP);

function termOf(word: string): string {
  return STOP_WORDS.has(word) ? STOP + word : stem(BASE_FORMS.get(word) ?? word);
}

const known = new Map<string, readonly string[]>();

/** An identifier gives its parts and then itself, spelled the same for `taxRate`, `tax_rate` and `TAXRATE`. */
function termsOfToken(token: string): readonly string[] {
  let terms = known.get(token);
  if (!terms) {
    const parts = token
      .split(PART_BOUNDARY)
      .filter(Boolean)
      .map(part => part.toLowerCase());
    terms = (parts.length > 1 ? [...parts, parts.join('')] : parts).map(termOf);
    if (known.size === MAX_KNOWN_TOKENS) known.clear();
    known.set(token, terms);
  }
  return terms;
}

/** Scripts without spaces are matched by pairs of characters, and by single ones. */
function termsOfRun(run: string): string[] {
  const characters = [...run];
  return [...characters, ...characters.slice(1).map((character, i) => characters[i] + character)];
}

export function termsOf(text: string): string[] {
  const terms: string[] = [];
  const isAscii = !/[^\t-~]/.test(text);
  const plain = isAscii
    ? text
    : text
        .normalize('NFKD')
        .replace(/[\u0300-\u036f]/g, '')
        .normalize('NFC');
  for (const [token, run] of plain.matchAll(isAscii ? ASCII_TOKEN : TOKEN))
    for (const term of run ? termsOfRun(run) : termsOfToken(token)) terms.push(term);
  return terms;
}

export function keyTermsOf(text: string): Set<string> {
  return new Set(termsOf(text).filter(term => !isStop(term)));
}

export function sharedCount(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared;
}

/** The share of their terms that two texts have in common. */
export function similarity(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = sharedCount(a, b);
  return shared === 0 ? 0 : shared / (a.size + b.size - shared);
}
