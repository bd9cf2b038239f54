// What goes with a file, and with a memory.
import type { Hit, RecallOptions } from '../contract';
import { passes } from '../store';
import type { Entry, MemoryIndex } from './memory-index';
import { associatesOf, toHit, weightOf, type Feedback } from './recall';

const MAX_ASSOCIATIONS = 12;
/** Names that many folders hold, so that a bare mention points to no one file. */
const COMMON_NAME = /^(index|main|mod|lib|__init__|readme|types|utils)\.[^/]*$/i;

type Tie = readonly [entries: readonly Entry[], strength: number, why: string];

/** Each entry once, by its strongest tie. */
function rank(ties: readonly Tie[], weigh: (entry: Entry) => number, limit = Infinity): Hit[] {
  const best = new Map<Entry, { score: number; why: string }>();
  for (const [entries, strength, why] of ties) {
    for (const entry of entries) {
      const score = strength * weigh(entry);
      if (score > (best.get(entry)?.score ?? 0)) best.set(entry, { score, why });
    }
  }
  return [...best]
    .sort(([a, x], [b, y]) => y.score - x.score || b.time - a.time)
    .slice(0, limit)
    .map(([entry, { score, why }]) => toHit(entry, score, why));
}

/** `moves` gives the present path of each cited path that was renamed. */
export function relatedToFile(
  index: MemoryIndex,
  path: string,
  options: RecallOptions,
  feedback: Feedback,
  moves: ReadonlyMap<string, string> = new Map(),
): Hit[] {
  const steps = path.split('/');
  const folders = steps.slice(1).map((_, i) => steps.slice(0, i + 1).join('/'));
  const formerNamesOf = (present: readonly string[]): string[] =>
    [...moves].filter(([, now]) => present.includes(now)).map(([former]) => former);
  const endings = steps
    .map((_, i) => steps.slice(i).join('/'))
    .filter((end, i) => !i || !COMMON_NAME.test(end));
  const citesNamesake = ({ memory }: Entry): boolean =>
    memory.files.some(file => file.endsWith(`/${steps.at(-1)}`));
  const ties: Tie[] = [
    [index.byFile.of(path), 1, 'cites this file'],
    ...formerNamesOf([path]).map((former): Tie => [index.byFile.of(former), 1, `cites it as ${former}`]),
    ...endings.map((end, i): Tie => [
      index.byMention.of(end).filter(entry => !i || !citesNamesake(entry)),
      0.6,
      'mentions this file',
    ]),
    ...[...folders, ...formerNamesOf(folders), ...index.globsMatching(path)].map((wider): Tie => [
      index.byFile.of(wider),
      0.4,
      `cites ${wider}`,
    ]),
  ];
  return rank(
    ties,
    entry => (passes(entry.memory, options) ? weightOf(entry, index, feedback) : 0),
    options.limit,
  );
}

export function relatedToMemory(index: MemoryIndex, id: string): Hit[] {
  const [entry] = index.byId.of(id);
  if (!entry) return [];
  const neighbours = [entry.previous, entry.next].filter(other => other !== undefined);
  const ties: Tie[] = [...associatesOf(entry, index), [neighbours, 0.22, 'same episode']];
  return rank(ties, other => Number(other !== entry && passes(other.memory, {})), MAX_ASSOCIATIONS);
}
