// Three-way merges of plain data.
import { isDeepStrictEqual as isEqual } from 'node:util';
import { isRecord } from '../../src/api';
import type { Side, Sides, Tiebreaks } from './contract';

/** The side to take, unless each changed it in its own way. */
export function changedSide({ base, ours, theirs }: Sides<unknown>): Side | undefined {
  if (isEqual(ours, theirs) || isEqual(base, theirs)) return 'ours';
  return isEqual(base, ours) ? 'theirs' : undefined;
}

export function mergeSets<Member>({ base = [], ours, theirs }: Sides<readonly Member[]>): Member[] {
  const isKept = (member: Member): boolean =>
    !base.includes(member) || (ours.includes(member) && theirs.includes(member));
  return [...new Set([...ours, ...theirs])].filter(isKept);
}

export function tiebreak(
  tiebreaks: Tiebreaks,
  key: string,
  { ours, theirs }: Sides<unknown>,
): Side | undefined {
  if (!Object.hasOwn(tiebreaks, key)) return undefined;
  if (ours === undefined || theirs === undefined) return ours === undefined ? 'theirs' : 'ours';
  return tiebreaks[key]?.(ours, theirs);
}

type Entries = ReadonlyMap<string, unknown>;

const hasId = (entry: unknown): entry is { id: string } => isRecord(entry) && typeof entry.id === 'string';
const byKey = (value: unknown): Entries => new Map(Object.entries(value ?? {}));
const byId = (list: unknown[]): Entries => new Map(list.filter(hasId).map(entry => [entry.id, entry]));

/** Each true conflict goes to `winner`, so the results for the two sides differ in those alone. */
export function mergeValues(sides: Sides<unknown>, tiebreaks: Tiebreaks, winner: Side, key = ''): unknown {
  const side = changedSide(sides) ?? tiebreak(tiebreaks, key, sides);
  if (side) return sides[side];
  const values = [sides.base, sides.ours, sides.theirs];
  function each(
    [base, ours, theirs]: Entries[],
    merge: (entry: Sides<unknown>, name: string) => unknown,
  ): [string, unknown][] {
    return [...new Set([...(ours?.keys() ?? []), ...(theirs?.keys() ?? [])])]
      .map((name): [string, unknown] => [
        name,
        merge({ base: base?.get(name), ours: ours?.get(name), theirs: theirs?.get(name) }, name),
      ])
      .filter(([, value]) => value !== undefined);
  }
  const inner = (entry: Sides<unknown>, name: string): unknown => mergeValues(entry, tiebreaks, winner, name);
  // A key is often left out once its list or object is empty.
  if (values.every(value => value === undefined || isRecord(value)))
    return Object.fromEntries(each(values.map(byKey), inner));
  const lists = values.map(value => value ?? []);
  if (!lists.every(Array.isArray)) return sides[winner];
  const [base = [], ours = [], theirs = []] = lists as unknown[][];
  if (lists.flat().every(entry => typeof entry !== 'object' || entry === null))
    return mergeSets({ base, ours, theirs });
  if (!lists.every(list => byId(list).size === list.length)) return sides[winner];
  const entry = (one: Sides<unknown>): unknown =>
    changedSide(one) || (one.ours && one.theirs) ? inner(one, '') : (one.ours ?? one.theirs);
  return each(lists.map(byId), entry).map(([, value]) => value);
}
