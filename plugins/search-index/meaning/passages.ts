// Chooses what of an item is embedded. The model reads about 4 KB a second, so a long item is sampled.
import type { Item } from '../../../src/api';
import { structureOf } from '../parts';
import { proseOf } from '../readable';

const LENGTH = 450;
const MIN_LENGTH = 60;
const MAX_PASSAGES = 8;
/** The offset of a passage that stands for the whole item. */
export const WHOLE_ITEM = -1;

export interface Passage {
  text: string;
  /** Where its section starts. */
  offset: number;
}

function windowsOf(text: string): string[] {
  return (
    text.slice(0, LENGTH * MAX_PASSAGES).match(new RegExp(`.{1,${LENGTH}}(?: |$)|.{${LENGTH}}`, 'g')) ?? []
  );
}

/** The title and summary come first, then the opening of each section, then what follows those. */
export function passagesOf({ title }: Item, text: string): Passage[] {
  const { description, sections } = structureOf(text);
  const windows = sections.flatMap(({ heading, offset, text: markdown }) =>
    windowsOf(proseOf(markdown).join(' ')).map((prose, rank) => ({ heading, offset, prose, rank })),
  );
  const summary = description || (windows.shift()?.prose ?? '');
  // A memory's title is only the start of its text.
  const opening = summary.startsWith(title.slice(0, MIN_LENGTH)) ? summary : `${title}. ${summary}`;
  const rest = windows
    .filter(({ prose }) => prose.length >= MIN_LENGTH)
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_PASSAGES - 1)
    .map(({ heading, offset, prose }) => ({ text: heading ? `${heading}: ${prose}` : prose, offset }));
  return [{ text: opening, offset: WHOLE_ITEM }, ...rest];
}
