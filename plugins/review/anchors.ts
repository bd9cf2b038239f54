// Finds a thread's lines again after edits and rebases, from their text alone. When in doubt, it finds nothing.
import { createHash } from 'node:crypto';

const CONTEXT = { usual: 2, most: 12 };
/** An edited line may have been wrapped into this many. */
const MOST_REWRITTEN = 5;
/** Lines such as `return null;` and `} else {`, which the next function written is likely to have too. */
const COMMONPLACE = /^[} ]*(return( \w+)?|break|continue|else|try|finally|default|pass|end)[ ;:{]*$/;

/** One line with its neighbours, nearest first. Lines are trimmed, and the ends of the file count as `\0`. */
interface Point {
  text: string;
  above: string[];
  below: string[];
  /** How many neighbours on that side told the line from its twins: 0 if it had none, and absent if no number did. */
  needsAbove?: number;
  needsBelow?: number;
}

export interface Anchor {
  /** Of the whole file. While it is the same, so are the lines. */
  file: string;
  start: Point;
  end?: Point;
  /** Of all the thread's lines. A suggestion applies only while it is the same. */
  range: string;
  /** The commit at which the thread's path was right, for following renames. */
  commit?: string;
}

/** Lines start at 1, and `endLine` is included. */
export interface LineRange {
  startLine: number;
  endLine: number;
}

export interface FoundRange extends LineRange {
  /** Its first line is no longer the one that the thread was written on. */
  isChanged?: boolean;
}

const hashOf = (lines: readonly string[]): string =>
  createHash('sha256').update(lines.join('\n')).digest('hex').slice(0, 12);

/** A file's lines, prepared once for all of its threads. */
export class Lines {
  readonly raw: string[];
  readonly hash: string;
  private readonly trimmed: string[];
  private readonly places = new Map<string, number[]>();

  constructor(text: string) {
    this.raw = text
      .replace(/^\uFEFF/, '')
      .replace(/\r?\n$/, '')
      .split(/\r?\n/);
    this.trimmed = this.raw.map(line => line.trim());
    this.hash = hashOf(this.trimmed);
    this.trimmed.forEach(
      (line, index) => this.places.get(line)?.push(index) ?? this.places.set(line, [index]),
    );
  }

  anchor({ startLine, endLine }: LineRange): Anchor {
    const end = endLine > startLine ? this.point(endLine - 1) : undefined;
    return {
      file: this.hash,
      range: this.hashOf({ startLine, endLine }),
      start: this.point(startLine - 1),
      end,
    };
  }

  hashOf({ startLine, endLine }: LineRange): string {
    return hashOf(this.trimmed.slice(startLine - 1, endLine));
  }

  /** Where a thread is now, or undefined if its code is gone. Threads of other tools have only `anchorText`, or nothing. */
  locate(thread: Partial<LineRange> & { anchor?: Anchor; anchorText?: string }): FoundRange | undefined {
    const { anchor, anchorText } = thread;
    const written = Math.max(1, Math.trunc(Number(thread.startLine)) || 1) - 1;
    const length = Math.max(0, (Math.trunc(Number(thread.endLine)) || 0) - 1 - written);
    const isOurs =
      isPoint(anchor?.start) &&
      (anchor.end === undefined || isPoint(anchor.end)) &&
      anchor.start.text === (anchorText ?? '');
    const hasMoved = isOurs && anchor.file !== this.hash;
    const same = hasMoved
      ? this.find(anchor.start)
      : this.findByText(written, isOurs ? undefined : anchorText);
    const start = same ?? (hasMoved ? this.findRewritten(anchor.start) : undefined);
    if (start === undefined) return undefined;
    const last = hasMoved && anchor.end ? this.findEnd(anchor.end, start, length) : start + length;
    const range = { startLine: start + 1, endLine: Math.min(last + 1, this.raw.length) };
    return same === undefined ? { ...range, isChanged: true } : range;
  }

  /** The one place where a line's neighbours on both sides still stand, with something else between them. */
  private findRewritten({ text, above, below }: Point): number | undefined {
    if (![...above, ...below].some(isDistinctive)) return undefined;
    const [nearest = ''] = above;
    const starts = nearest === '\0' ? [0] : (this.places.get(nearest) ?? []).map(index => index + 1);
    // Two neighbours that have no twins settle it, whatever has changed further out.
    const isSettled = [above, below].every(
      ([line = '']) => isDistinctive(line) && this.places.get(line)?.length === 1,
    );
    const stands = (index: number, step: 1 | -1, side: readonly string[]): boolean =>
      this.agreement(index, step, side) >= (isSettled ? 1 : side.length);
    const isClosedAfter = (index: number): boolean => stands(index, 1, below);
    const [found, rival] = starts.filter(
      start =>
        start < this.raw.length &&
        this.trimmed[start] !== text &&
        stands(start, -1, above) &&
        // Where the neighbours meet, the line was deleted.
        !isClosedAfter(start - 1) &&
        Array.from({ length: MOST_REWRITTEN }, (_, more) => start + more).some(isClosedAfter),
    );
    return rival === undefined ? found : undefined;
  }

  /** A range whose last line is gone stops before what followed it, or else shrinks to its first line. */
  private findEnd(end: Point, start: number, length: number): number {
    const found = this.find(end);
    if (found !== undefined && found >= start) return found;
    const following = end.below.slice(0, CONTEXT.usual);
    for (let index = start; index <= start + length; index++)
      if (this.agreement(index, 1, following) === following.length) return index;
    return start;
  }

  private findByText(written: number, text: string | undefined): number | undefined {
    if (typeof text !== 'string' || this.trimmed[written] === text)
      return written < this.raw.length ? written : undefined;
    const places = this.places.get(text) ?? [];
    return places.length === 1 && isDistinctive(text) ? places[0] : undefined;
  }

  private neighbours(index: number, step: 1 | -1, count: number): string[] {
    return Array.from(
      { length: count },
      (_, distance) => this.trimmed[index + step * (distance + 1)] ?? '\0',
    );
  }

  /** How many of `wanted` stand next to the line, without a gap. */
  private agreement(index: number, step: 1 | -1, wanted: readonly string[]): number {
    const differs = wanted.findIndex(
      (line, distance) => (this.trimmed[index + step * (distance + 1)] ?? '\0') !== line,
    );
    return differs === -1 ? wanted.length : differs;
  }

  private point(index: number): Point {
    const text = this.trimmed[index] ?? '';
    const twins = (this.places.get(text) ?? []).filter(other => other !== index);
    const side = (step: 1 | -1): [string[], number | undefined] => {
      const all = this.neighbours(index, step, CONTEXT.most);
      let needed = twins.reduce((most, twin) => Math.max(most, this.agreement(twin, step, all) + 1), 0);
      // A brace or a blank line says nothing by itself, so the context must reach a line that does.
      if (needed > 0 || !isDistinctive(text)) {
        while (needed <= CONTEXT.most && !isDistinctive(all[needed - 1] ?? '')) needed++;
      }
      return needed > CONTEXT.most
        ? [all.slice(0, CONTEXT.usual), undefined]
        : [all.slice(0, Math.max(needed, CONTEXT.usual)), needed];
    };
    const [[above, needsAbove], [below, needsBelow]] = [side(-1), side(1)];
    return { text, above, below, needsAbove, needsBelow };
  }

  private find({
    text,
    above,
    below,
    needsAbove = Infinity,
    needsBelow = Infinity,
  }: Point): number | undefined {
    const [best, second] = (this.places.get(text) ?? [])
      .map(index => ({ index, up: this.agreement(index, -1, above), down: this.agreement(index, 1, below) }))
      .filter(({ up, down }) => up >= needsAbove || down >= needsBelow)
      .sort((a, b) => b.up + b.down - (a.up + a.down));
    if (!best || !second) return best?.index;
    const keptBothSides = best.up >= needsAbove && best.down >= needsBelow;
    return keptBothSides && best.up + best.down > second.up + second.down ? best.index : undefined;
  }
}

function isDistinctive(line: string): boolean {
  return /[\p{L}\p{N}]/u.test(line) && !COMMONPLACE.test(line);
}

function isPoint(value: Point | undefined): value is Point {
  return typeof value?.text === 'string' && Array.isArray(value.above) && Array.isArray(value.below);
}
