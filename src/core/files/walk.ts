import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import type { Ignore } from 'ignore';
import { giveWay, type Repository, type WalkOptions } from '../../api';
import { readText } from './text-io';
import { trackedTest } from './tracked';

const NEVER_ENTERED = new Set(['.git', 'node_modules']);

/** The patterns of one ignore file, which count from `prefix`. */
interface Rules {
  prefix: string;
  patterns: Ignore;
}

async function rulesIn(file: string, prefix: string): Promise<Rules[]> {
  try {
    const text = readText(file, file);
    if (!text) return [];
    const { default: ignore } = await import('ignore');
    return [{ prefix, patterns: ignore({ allowRelativePaths: true, ignorecase: false }).add(text) }];
  } catch {
    return [];
  }
}

/** As in git, the deepest file that mentions a path decides. */
function isIgnored(path: string, rules: readonly Rules[] | undefined): boolean {
  if (!rules) return true;
  for (const { prefix, patterns } of rules) {
    const { ignored, unignored } = patterns.test(path.slice(prefix.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

const entriesOf = (folder: string): Promise<Dirent[]> =>
  readdir(folder, { withFileTypes: true }).catch(() => []);

/** It does not ask git, whose config can name programs to run. */
export async function walk(
  root: string,
  { takes, enters, wanted = '', limit = Infinity }: WalkOptions,
  repository?: Repository,
): Promise<string[]> {
  const found: string[] = [];
  const inside = repository ? relative(repository.top, root).replaceAll(sep, '/') : '';
  let tracked: ReturnType<typeof trackedTest> | undefined;
  const isTracked = async (path: string): Promise<boolean> =>
    repository !== undefined &&
    (await (tracked ??= trackedTest(repository)))(inside ? `${inside}/${path}` : path);
  // A folder is read on another thread while it waits its turn. One without rules is ignored as a whole.
  const queued = (prefix: string, rules: Rules[] | undefined) => ({
    prefix,
    rules,
    reading: entriesOf(join(root, prefix)),
  });
  const excludeFile = repository && inside === '' && join(repository.commonFolder, 'info', 'exclude');
  const queue = [queued('', excludeFile ? await rulesIn(excludeFile, '') : [])];
  for (const { prefix, rules: inherited, reading } of queue) {
    if (found.length >= limit || queue.length >= limit) break;
    const entries = await reading;
    const has = (name: string): boolean => entries.some(entry => entry.name === name);
    // Another repository, worktree or project has ids and rules of its own.
    if (prefix !== '' && (has('.git') || has('.vector'))) continue;
    const own = has('.gitignore') ? await rulesIn(join(root, prefix, '.gitignore'), prefix) : [];
    const rules = inherited && [...own, ...inherited];
    for (const entry of entries) {
      const path = prefix + entry.name;
      if (NEVER_ENTERED.has(entry.name)) continue;
      if (entry.isFile()) {
        if ((takes?.(path) ?? true) && (!isIgnored(path, rules) || (await isTracked(path)))) found.push(path);
      } else if (!entry.isDirectory() || !(enters?.(path) ?? true)) continue;
      else if (!isIgnored(`${path}/`, rules)) queue.push(queued(`${path}/`, rules));
      else if (`${wanted}/`.startsWith(`${path}/`)) queue.push(queued(`${path}/`, []));
      else if (await isTracked(`${path}/`)) queue.push(queued(`${path}/`, undefined));
    }
    await giveWay();
  }
  return found;
}
