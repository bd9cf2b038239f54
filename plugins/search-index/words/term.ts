import { irregularFormsOf, isWordCode, partsOf, stemOf } from './vocabulary';

/** What an occurrence counts for, beside 1 for the word in any of its forms. */
const WORTH = { identifierPart: 0.7, start: 0.25, inside: 0.08 };
/** From this length a word may be an identifier whose underscores were left out. */
const MIN_COMPOUND = 6;

/** Where in a longer word a term may match. */
export type Reach = 'word' | 'start' | 'inside';

/** One word of a query. The same pattern searches an item's text and the index's vocabulary, so both give one result. */
export class Term {
  readonly stem: string;
  /** Occurs in every word that may match, and in some that do not. */
  readonly pattern: RegExp;
  /** The codes of the letters that its forms start with. */
  readonly initials: ReadonlySet<number>;
  /** What a word counts for that only has the term somewhere inside. */
  readonly worthInside: number;
  private readonly atStart: RegExp;
  private readonly worths = new Map<string, number>();

  constructor(
    readonly text: string,
    private readonly reach: Reach,
    readonly isRequired: boolean,
  ) {
    this.stem = stemOf(text);
    // The stemmer rewrites endings: "copies" gives "copi", "making" gives "make", and "ability" gives "abl".
    const root = this.stem.length > 2 ? this.stem.replace(/i$/, '[iy]').replace(/e$/, '[ei]') : this.stem;
    const typed = text.length < MIN_COMPOUND ? text : [...text].join('_?');
    const forms = new Set([root.replace(/(?<=..)bl$/, 'bi?l'), typed, ...irregularFormsOf(text)]);
    this.pattern = new RegExp([...forms].join('|'), 'gi');
    this.atStart = new RegExp(`^(?:${this.pattern.source})`);
    this.initials = new Set([text, this.stem, ...irregularFormsOf(text)].map(form => form.charCodeAt(0)));
    this.worthInside = reach === 'inside' ? WORTH.inside : 0;
  }

  occursIn(text: string): boolean {
    return text.search(this.pattern) !== -1;
  }

  /** Visits each matching word of a text that `spaced` returned. */
  find(text: string, visit: (offset: number, worth: number) => void): void {
    const { pattern } = this;
    pattern.lastIndex = 0;
    while (pattern.test(text)) {
      let start = pattern.lastIndex - 1;
      let end = pattern.lastIndex;
      while (start > 0 && isWordCode(text.charCodeAt(start - 1))) start--;
      while (end < text.length && isWordCode(text.charCodeAt(end))) end++;
      pattern.lastIndex = end;
      const word = text.slice(start, end);
      let worth = this.worths.get(word);
      if (worth === undefined) this.worths.set(word, (worth = this.worthOf(word)));
      if (worth > 0) visit(start, worth);
    }
  }

  private worthOf(word: string): number {
    const parts = partsOf(word);
    const whole = parts.join('');
    const isForm = (other: string): boolean => this.atStart.test(other) && stemOf(other) === this.stem;
    if (isForm(whole)) return 1;
    if (parts.length > 1 && parts.some(isForm)) return WORTH.identifierPart;
    if (this.reach === 'word') return 0;
    if (whole.startsWith(this.text) || parts.some(part => part.startsWith(this.text))) return WORTH.start;
    return whole.includes(this.text) ? this.worthInside : 0;
  }
}
