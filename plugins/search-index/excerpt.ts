// Finds the place in an item that answers a query. A hit shows its title and id anyway, so this says something else.
import { lineAt, type Item } from '../../src/api';
import type { Excerpt } from './contract';
import { structureOf, type Section } from './parts';
import { hasText, proseOf, readable } from './readable';
import type { Term } from './words/term';
import { fold, spaced } from './words/vocabulary';

const BEFORE = 50;
const LENGTH = 160;
const NAMING_LINE = /^(?:id|type|code|slug|title):/;

export interface Clues {
  rarities: ReadonlyMap<Term, number>;
  literals: readonly RegExp[];
  /** Where the section closest in meaning starts, if the words alone are a poor guide. */
  offset?: number;
}

interface Spot {
  section: Section;
  /** Counts from the section's first line, which is 0. */
  row: number;
  score: number;
}

function clip(text: string, at = 0): string {
  const start = text.length > LENGTH ? Math.max(0, at - BEFORE) : 0;
  const part = text.slice(start, start + LENGTH);
  const snippet = start > 0 ? `…${part.replace(/^[!-~]{0,20} /, '')}` : part;
  // A cut may have split a surrogate pair.
  return (start + LENGTH < text.length ? `${snippet}…` : snippet).replace(/\p{Cs}/gu, '');
}

function onlyNames(line: string, { id, title }: Item): boolean {
  const value = line.trim().replace(/^# |^[\w-]+:\s*["']?|["']$/g, '');
  return NAMING_LINE.test(line) || value === title || value === id.replace(/.*\//, '');
}

/** The section's best line. The words of its other lines add to the score, for less. */
function spotIn(section: Section, item: Item, { rarities, literals }: Clues): Spot | undefined {
  const words = spaced(section.text);
  const scores = new Map<number, number>();
  let inSection = 0;
  for (const [term, rarity] of rarities) {
    const rows = new Map<number, number>();
    let best = 0;
    term.find(words, (offset, worth) => {
      const row = lineAt(words, offset) - 1;
      rows.set(row, Math.max(worth, rows.get(row) ?? 0));
      best = Math.max(best, worth);
    });
    for (const [row, worth] of rows) scores.set(row, (scores.get(row) ?? 0) + rarity * worth);
    inSection += rarity * best;
  }
  const folded = literals.length > 0 ? fold(section.text) : '';
  for (const at of literals.map(literal => folded.search(literal)).filter(at => at !== -1)) {
    const row = lineAt(folded, at) - 1;
    scores.set(row, 2 * (scores.get(row) ?? 0) + 1);
  }
  const lines = scores.size > 0 ? section.text.split('\n') : [];
  const best = [...scores]
    .sort(([a, x], [b, y]) => y - x || a - b)
    .find(([row]) => !onlyNames(lines[row] ?? '', item) && hasText(lines[row] ?? ''));
  return best && { section, row: best[0], score: best[1] + inSection };
}

function snippetAt({ section, row }: Spot, { rarities, literals }: Clues): string {
  const isHeading = row === 0 && section.heading !== '';
  const line =
    (isHeading && proseOf(section.text)[0]) || readable(section.text.split('\n', row + 1)[row] ?? '');
  const rarestFirst = [...rarities].sort(([, a], [, b]) => b - a).map(([term]) => term.pattern);
  const folded = fold(line);
  return clip(
    line,
    [...literals, ...rarestFirst].map(pattern => folded.search(pattern)).find(at => at !== -1),
  );
}

export function excerptOf(item: Item, text: string, clues: Clues): Excerpt {
  const { frontmatter, description, sections } = structureOf(text);
  const closest = sections.find(({ offset }) => offset === clues.offset);
  const bestOf = (among: Section[]): Spot | undefined =>
    among.flatMap(section => spotIn(section, item, clues) ?? []).sort((a, b) => b.score - a.score)[0];
  const spot = closest
    ? (bestOf([closest]) ?? { section: closest, row: 0, score: 0 })
    : (bestOf(sections) ?? bestOf([{ heading: '', offset: text.indexOf('\n') + 1, text: frontmatter }]));
  if (!spot) {
    const opening = (): string => sections.flatMap(section => proseOf(section.text))[0] ?? '';
    const summary = description !== '' && description !== item.title ? description : opening();
    return { heading: '', snippet: clip(summary), line: item.line };
  }
  const heading = readable(`# ${spot.section.heading}`.replace(/^# $/, ''));
  const first = item.endLine === undefined ? 1 : item.line;
  return {
    heading: heading === item.title ? '' : heading,
    snippet: snippetAt(spot, clues),
    line: item.text === undefined ? first + lineAt(text, spot.section.offset) - 1 + spot.row : item.line,
  };
}
