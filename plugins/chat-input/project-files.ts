import ignore, { type Ignore } from 'ignore';
import type { Files } from '../../src/api';

const MAX_FILES = 50_000;
const MAX_DEPTH = 25;
const NEVER_ENTERED = new Set(['.git', 'node_modules']);

interface Folder {
  prefix: string;
  /** The `.gitignore` files of this folder and those above it. */
  rules: readonly { prefix: string; patterns: Ignore }[];
}

/** The files that git would not ignore, shallowest first. It does not ask git, whose config can name programs to run. */
export async function listProjectFiles(files: Files): Promise<string[]> {
  const found: string[] = [];
  const queue: Folder[] = [{ prefix: '', rules: [] }];
  for (const { prefix, rules: inherited } of queue) {
    if (found.length >= MAX_FILES || queue.length >= MAX_FILES) break;
    const children = await files.children(prefix || '.').catch(() => []);
    const hasRules = children.some(({ name }) => name === '.gitignore');
    const own = hasRules ? await files.read(`${prefix}.gitignore`).catch(() => '') : '';
    const rules = own
      ? [...inherited, { prefix, patterns: ignore({ allowRelativePaths: true }).add(own) }]
      : inherited;
    for (const { name, kind } of children) {
      const path = prefix + name + (kind === 'folder' ? '/' : '');
      if (
        NEVER_ENTERED.has(name) ||
        rules.some(rule => rule.patterns.ignores(path.slice(rule.prefix.length)))
      )
        continue;
      if (kind === 'file') found.push(path);
      else if (path.split('/').length <= MAX_DEPTH) queue.push({ prefix: path, rules });
    }
  }
  return found;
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
