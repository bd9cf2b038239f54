// Merges frontmatter by its entries, as text, so that quoting and comments survive.
import { readFrontmatter, setYamlValue, textList } from '../../src/api';
import type { MarkdownRules, Sides } from './contract';
import { mergeLines, type Merged } from './lines';
import { changedSide, mergeSets, tiebreak } from './values';

interface Parts {
  /** The lines of each top-level key, and each comment between them under its own text. */
  entries: Map<string, string[]>;
  fields: Record<string, unknown>;
  /** Up to the opening `---`, and from the closing one. */
  lead: string[];
  body: string[];
}

function partsOf(lines: string[]): Parts | undefined {
  const start = lines.findIndex(line => line.trim() !== '');
  const frontmatter = readFrontmatter(lines.slice(start).join('\n'));
  if (!frontmatter || frontmatter.problem) return undefined;
  const { fields, lineOf, bodyLine } = frontmatter;
  const keys = new Map(Object.keys(fields).map(key => [start + lineOf([key]) - 1, key]));
  if (keys.size < Object.keys(fields).length) return undefined;
  const end = start + bodyLine - 2;
  const entries = new Map<string, string[]>();
  let name = '';
  for (const [index, line] of lines.slice(0, end).entries()) {
    if (index <= start) continue;
    const isBetweenKeys =
      line.startsWith('#') &&
      !/^[\s-]/.test(lines.slice(index, end).find(next => !next.startsWith('#')) ?? '');
    name = keys.get(index) ?? (isBetweenKeys && !entries.has(line) ? line : name);
    entries.set(name, [...(entries.get(name) ?? []), line]);
  }
  return { entries, fields, lead: lines.slice(0, start + 1), body: lines.slice(end) };
}

function map<From, To>({ base, ours, theirs }: Sides<From>, part: (side: From) => To): Sides<To> {
  return { base: base === undefined ? undefined : part(base), ours: part(ours), theirs: part(theirs) };
}

function mergeEntry(name: string, parts: Sides<Parts>, { sets = [], tiebreaks = {} }: MarkdownRules): Merged {
  const texts = map(parts, ({ entries }) => entries.get(name) ?? []);
  texts.base ??= [];
  const values = map(parts, ({ fields }) => fields[name]);
  const unchanged = changedSide(texts);
  if (unchanged) return texts[unchanged];
  const side = changedSide(values) ?? tiebreak(tiebreaks, name, values);
  let lines = side && texts[side];
  const isFlat = (value: unknown): boolean => [value ?? []].flat().every(entry => typeof entry === 'string');
  if (!lines && sets.includes(name) && Object.values(values).every(isFlat)) {
    const members = mergeSets(map(values, textList));
    const like = texts.ours.length > 0 ? texts.ours : texts.theirs;
    lines = setYamlValue(`${like.join('\n')}\n`, [name], members)
      .replace(/\n$/, '')
      .split('\n');
  }
  const commentsIn = (text: string[] = []): string[] =>
    text.flatMap(line => /(?<=^|\s)#.*/.exec(line)?.[0] ?? []);
  const known = [...commentsIn(texts.base), ...commentsIn(lines)];
  const losesComment = commentsIn([...texts.ours, ...texts.theirs]).some(comment => !known.includes(comment));
  return lines && !losesComment ? lines : [texts];
}

/** Ours, with each name that only they have after its predecessor. */
function namesOf({ ours, theirs }: Sides<Parts>): string[] {
  const names = [...ours.entries.keys()];
  let at = 0;
  for (const name of theirs.entries.keys()) {
    if (!names.includes(name)) names.splice(at, 0, name);
    at = names.indexOf(name) + 1;
  }
  return names;
}

export async function mergeMarkdown(sides: Sides<string[]>, rules: MarkdownRules): Promise<Merged> {
  const { base, ours, theirs } = map(sides, partsOf);
  if (!ours || !theirs || (sides.base && !base)) return mergeLines(sides);
  const parts = { base, ours, theirs };
  return [
    ...ours.lead,
    ...namesOf(parts).flatMap(name => mergeEntry(name, parts, rules)),
    ...(await mergeLines(
      map(parts, ({ body }) => body),
      rules.keepsBothAdditions,
    )),
  ];
}
