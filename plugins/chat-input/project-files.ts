import type { Files } from '../../src/api';

const MAX_FILES = 50_000;

export function listProjectFiles(files: Files): Promise<string[]> {
  return files.walk({ limit: MAX_FILES });
}

function hasInOrder(text: string, letters: string): boolean {
  let at = 0;
  return [...letters].every(letter => (at = text.indexOf(letter, at) + 1) > 0);
}

/** Names that start with the query come first, then names and paths that hold it, then its letters in order. */
export function bestMatches(paths: readonly string[], query: string, limit: number): string[] {
  const wanted = query.toLowerCase();
  const tiers: string[][] = [[], [], [], []];
  for (const path of paths) {
    const lower = path.toLowerCase();
    const name = lower.slice(lower.lastIndexOf('/') + 1);
    if (wanted === '') tiers[/(^|\/)\./.test(path) ? 1 : 0]?.push(path);
    else if (name.includes(wanted)) tiers[name.startsWith(wanted) ? 0 : 1]?.push(path);
    else if (hasInOrder(lower, wanted)) tiers[lower.includes(wanted) ? 2 : 3]?.push(path);
  }
  return tiers.flat().slice(0, limit);
}
