// The words of one segment, ordered so that a term need not be tried on all of them.
import type { Term } from './term';
import { partsOf } from './vocabulary';

/** Words of several parts come first, since any part may match. The others are grouped by their first letter. */
export function groupOf(word: string): number {
  return word === word.toLowerCase() && !word.includes('_') ? word.charCodeAt(0) : 0;
}

/** The case of a word of one part changes no match, so `Tax` is listed as `tax`. */
export function listedAs(word: string): string {
  const [part, another] = partsOf(word);
  return part !== undefined && another === undefined ? part : word;
}

export class WordList {
  /** `text` has a word on each line, by ascending {@link groupOf}. `offsets` says where each starts, and the last ends. */
  constructor(
    private readonly text: string,
    private readonly offsets: Uint32Array,
  ) {}

  /** Visits the number of each word that matches. */
  find(term: Term, visit: (word: number, worth: number) => void): void {
    const { text } = this;
    for (const group of [0, ...term.initials]) {
      const start = this.startOf(group);
      term.find(text.slice(start, this.startOf(group + 1)), (offset, worth) =>
        visit(this.wordAt(start + offset), worth),
      );
    }
    // A word with another initial can only have the term inside it.
    for (let at = this.startOf(1); term.worthInside > 0 && (at = text.indexOf(term.text, at)) !== -1;) {
      const word = this.wordAt(at);
      if (!term.initials.has(text.charCodeAt(this.offsetOf(word)))) visit(word, term.worthInside);
      at = this.offsetOf(word + 1);
    }
  }

  private offsetOf(word: number): number {
    return this.offsets[word] ?? this.text.length;
  }

  private startOf(group: number): number {
    const wordOf = (word: number): string =>
      this.text.slice(this.offsetOf(word), this.offsetOf(word + 1) - 1);
    return this.offsetOf(this.firstWhere(word => groupOf(wordOf(word)) >= group));
  }

  private wordAt(offset: number): number {
    return this.firstWhere(word => this.offsetOf(word + 1) > offset);
  }

  private firstWhere(holds: (word: number) => boolean): number {
    let [low, high] = [0, this.offsets.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (holds(middle)) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
