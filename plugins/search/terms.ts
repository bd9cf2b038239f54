// A query's words as patterns. The query is widened to all spellings, so that no text needs normalising.
const MARKS = /[\u0300-\u036f]/g;
const STROKED: Record<string, string> = {
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ß: 'ss',
  œ: 'oe',
  æ: 'ae',
  '’': "'",
};
const ALPHABETS = [
  [0xc0, 0x52f],
  [0x1e00, 0x1fff],
  [0x2019, 0x2019],
  [0xff10, 0xff5a],
] as const;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー]/u;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const MAX_TERMS = 16;
const MAX_COUNTED = 12;

let spellings: Map<string, string> | undefined;

export function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(MARKS, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/[øłđıßœæ’]/g, letter => STROKED[letter] ?? letter);
}

/** The characters that fold to `plain`. */
function spellingsOf(plain: string): string {
  if (!spellings) {
    spellings = new Map();
    for (const [first, last] of ALPHABETS) {
      for (let code: number = first; code <= last; code++) {
        const letter = String.fromCharCode(code);
        const base = fold(letter);
        if (base !== letter) spellings.set(base, (spellings.get(base) ?? '') + letter);
      }
    }
  }
  return spellings.get(plain) ?? '';
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replaceAll(' ', '\\s+');
}

function anySpelling(text: string): string {
  const one = (letter: string): string => {
    const others = spellingsOf(letter);
    if (others !== '' && WORD_CHARACTER.test(letter)) return `[${letter}${others}][\\u0300-\\u036f]*`;
    const forms = new Set([letter, letter.normalize('NFD'), ...others]);
    return forms.size > 1 ? `(?:${[...forms].map(literal).join('|')})` : literal(letter);
  };
  return text.replace(/ss|oe|ae|./gsu, part =>
    /^(ss|oe|ae)$/.test(part) ? `(?:${[...part].map(one).join('')}|[${spellingsOf(part)}])` : one(part),
  );
}

function joinsWord(character: string | undefined): boolean {
  return character !== undefined && WORD_CHARACTER.test(character) && !UNSPACED.test(character);
}

export class Term {
  private readonly plain: RegExp;
  private wide: RegExp | undefined;

  constructor(readonly text: string) {
    this.plain = new RegExp(literal(text), 'gi');
  }

  /** `isAscii` allows the plain pattern, which is several times faster. */
  patternFor(isAscii: boolean): RegExp {
    const pattern = isAscii ? this.plain : (this.wide ??= new RegExp(anySpelling(this.text), 'gi'));
    pattern.lastIndex = 0;
    return pattern;
  }

  /** How much of the term `text` holds. A whole word counts 1, the start of one 0.5, and any other part 0.15. */
  frequencyIn(text: string, isAscii: boolean): number {
    const pattern = this.patternFor(isAscii);
    let total = 0;
    for (let match, count = 0; count < MAX_COUNTED && (match = pattern.exec(text)); count++) {
      const startsInside = joinsWord(text[match.index - 1]) && joinsWord(match[0][0]);
      const endsInside = joinsWord(text[pattern.lastIndex]) && joinsWord(match[0].at(-1));
      total += startsInside ? 0.15 : endsInside ? 0.5 : 1;
    }
    return total;
  }
}

/** Words and "quoted phrases". All other punctuation is text. */
export function parseQuery(query: string): Term[] {
  const parts = [...fold(query).matchAll(/"([^"]+)"|(\S+)/g)].map(([, phrase, word]) =>
    (phrase ?? word ?? '').trim().replace(/\s+/g, ' '),
  );
  return [...new Set(parts)]
    .filter(Boolean)
    .slice(0, MAX_TERMS)
    .map(text => new Term(text));
}
