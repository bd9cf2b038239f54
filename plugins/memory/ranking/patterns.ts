import { constants } from 'node:os';
import { keyTermsOf } from '../../search-index/contract';
import type { Memory, Pattern } from '../contract';
import { errorLinesOf } from '../known-errors';

const MIN_EPISODES = 3;
/** A word in capitals, such as EXPECTED, is a code only if the system knows it or the text calls it one. */
const SYSTEM_CODES = [...Object.keys(constants.errno), 'ENOTFOUND', 'EAI_AGAIN'].join('|');
const ERROR_CODE = new RegExp(
  String.raw`\b(?:${SYSTEM_CODES}|(?<=\bcode:? ['"]?)E[A-Z]{3,}|ERR_[A-Z_]+|(?!ISO|RFC|ES\d)[A-Z]{1,4}\d{4,5})\b`,
);

/** The same for one error on different days: its code if it has one, else its words without the numbers. */
function errorKeyOf({ content, summary }: Memory): string {
  const line = errorLinesOf(content).at(-1) ?? summary;
  const words = (): string[] => [...keyTermsOf(line)].filter(term => !/\d/.test(term));
  return ERROR_CODE.exec(line)?.[0] ?? words().sort().join('-');
}

/** Errors first, then by how often. `memories` come newest first. */
export function findPatterns(memories: readonly Memory[]): Pattern[] {
  const found = new Map<string, Pattern & { episodes: Set<string> }>();
  function note(kind: string, key: string, title: string, { id, episode, created }: Memory): void {
    const name = `${kind}:${key}`;
    const pattern = found.get(name) ?? { id: name, kind, title, evidence: [], episodes: new Set<string>() };
    found.set(name, pattern);
    if (pattern.evidence.at(-1) !== id) pattern.evidence.push(id);
    pattern.episodes.add(episode ?? created.slice(0, 10));
  }
  for (const memory of memories) {
    const errorKey = memory.type === 'error' && errorKeyOf(memory);
    if (errorKey) note('error', errorKey, memory.summary, memory);
    for (const concept of memory.concepts) note('concept', concept.toLowerCase(), concept, memory);
  }
  return [...found.values()]
    .filter(({ episodes }) => episodes.size >= MIN_EPISODES)
    .sort((a, b) => b.kind.localeCompare(a.kind) || b.episodes.size - a.episodes.size)
    .map(({ episodes: _episodes, ...pattern }) => pattern);
}
