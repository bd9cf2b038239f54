// Three-way merges of lines. Unlike git, it lets two people tick neighbouring boxes.
import type { Sides } from './contract';
import { changedSide } from './values';

/** Lines, and between them the true conflicts. */
export type Merged = (string | { ours: string[]; theirs: string[] })[];

/** Replaces the base's lines from `from` up to `to`, which is excluded. */
interface Hunk {
  from: number;
  to: number;
  lines: string[];
  isTick?: boolean;
}

/** Beyond this, a diff takes seconds, and the text counts as rewritten. */
const MAX_EDITS = 4000;
const BOX = /^([ \t>]*(?:[-*+]|\d+[.)])[ \t]+\[)[ xX-](?=\])/;

async function hunksOf(
  base: string[],
  side: string[],
  keyOf = (line: string) => line.replace(BOX, '$1 '),
): Promise<Hunk[]> {
  const { diffArrays } = await import('diff');
  const parts = diffArrays(base.map(keyOf), side.map(keyOf), { maxEditLength: MAX_EDITS });
  if (!parts) return [{ from: 0, to: base.length, lines: side }];
  const hunks: Hunk[] = [];
  let [from, at] = [0, 0];
  let open: Hunk | undefined;
  for (const { added, removed, count } of parts) {
    const lines = removed ? [] : side.slice(at, at + count);
    if (added || removed) {
      if (!open) hunks.push((open = { from, to: from, lines: [] }));
      if (removed) open.to += count;
      else open.lines = open.lines.concat(lines);
    } else {
      open = undefined;
      for (const [index, line] of lines.entries())
        if (line !== base[from + index])
          hunks.push({ from: from + index, to: from + index + 1, lines: [line], isTick: true });
    }
    if (!added) from += count;
    at += lines.length;
  }
  return hunks;
}

/** Edits of neighbouring lines may contradict each other, and ticks cannot. */
const collide = (a: Hunk, b: Hunk): boolean =>
  a.isTick || b.isTick ? a.from < b.to && b.from < a.to : a.from <= b.to && b.from <= a.to;

function applied(base: string[], from: number, to: number, hunks: readonly Hunk[]): string[] {
  const pieces = hunks.flatMap((hunk, index) => [
    base.slice(hunks[index - 1]?.to ?? from, hunk.from),
    hunk.lines,
  ]);
  return [...pieces, base.slice(hunks.at(-1)?.to ?? from, to)].flat();
}

/** Both versions of a place where neither side removed a line. Undefined if they cannot be joined. */
function joined({ base = [], ours, theirs }: Sides<string[]>): string[] | undefined {
  if (!base.every(line => ours.includes(line) && theirs.includes(line))) return undefined;
  const [own, other] = [`\n${ours.join('\n')}\n`, `\n${theirs.join('\n')}\n`];
  // One side may have merged the other's addition before.
  if (own.includes(other)) return ours;
  if (other.includes(own)) return theirs;
  if (base.length > 0) return undefined;
  // The order is the same whoever merges, or the next merge would see lines that moved.
  return own < other ? [...ours, ...theirs] : [...theirs, ...ours];
}

/** Two versions of a text as one, with a conflict wherever they differ. */
export async function sideBySide(ours: string[], theirs: string[]): Promise<Merged> {
  const hunks = await hunksOf(ours, theirs, String);
  const pieces = hunks.flatMap(({ from, to, lines }, index): Merged => [
    ...ours.slice(hunks[index - 1]?.to ?? 0, from),
    { ours: ours.slice(from, to), theirs: lines },
  ]);
  return [...pieces, ...ours.slice(hunks.at(-1)?.to ?? 0)];
}

export async function mergeLines(sides: Sides<string[]>, keepsBothAdditions = false): Promise<Merged> {
  const { base } = sides;
  if (!base) return sideBySide(sides.ours, sides.theirs);
  const ofOurs = new Set(await hunksOf(base, sides.ours));
  const hunks = [...ofOurs, ...(await hunksOf(base, sides.theirs))].sort(
    (a, b) => a.from - b.from || a.to - b.to,
  );
  const groups: Hunk[][] = [];
  for (const hunk of hunks) {
    const last = groups.at(-1);
    if (last?.some(other => collide(other, hunk))) last.push(hunk);
    else groups.push([hunk]);
  }
  const pieces: Merged[] = [];
  let done = 0;
  for (const group of groups) {
    const [from, to] = [group[0]?.from ?? 0, Math.max(...group.map(hunk => hunk.to))];
    const versionOf = (isOurs: boolean): string[] =>
      applied(
        base,
        from,
        to,
        group.filter(hunk => ofOurs.has(hunk) === isOurs),
      );
    const versions = { base: base.slice(from, to), ours: versionOf(true), theirs: versionOf(false) };
    const side = changedSide(versions);
    pieces.push(base.slice(done, from));
    if (side) pieces.push(versions[side]);
    else pieces.push((keepsBothAdditions && joined(versions)) || [versions]);
    done = to;
  }
  return [...pieces.flat(), ...base.slice(done)];
}
