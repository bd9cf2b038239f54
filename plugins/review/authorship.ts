import { isOpenTask, type PluginContext } from '../../src/api';
import type { GitService } from '../git/contract';
import type { RunRecord } from '../run-records/contract';
import type { LineRange } from './anchors';

/** When each of the lines was written, in epoch milliseconds. An uncommitted one counts as written now. */
async function writtenAt(
  git: GitService,
  path: string,
  { startLine, endLine }: LineRange,
): Promise<number[]> {
  const { outcome, stdout } = await git.attempt([
    'blame',
    '--porcelain',
    '-L',
    `${startLine},${endLine}`,
    '--',
    path,
  ]);
  // git cannot blame a file that it does not know yet.
  if (outcome !== 'completed') return [Date.now()];
  return [...String(stdout).matchAll(/^author-time (\d+)$/gm)].map(
    ([, seconds]) => Number(seconds) * 1000 + 999,
  );
}

/** The keys of the open tasks whose agents, working in this checkout, may have written these lines. */
export async function tasksThatWrote(
  { catalog, project }: PluginContext,
  git: GitService,
  runs: readonly RunRecord[],
  place: LineRange & { path: string },
): Promise<string[]> {
  const candidates: RunRecord[] = [];
  for (const run of runs.filter(({ folder, item }) => folder === project.root && item))
    if ((await catalog.find(run.subject ?? '')).some(isOpenTask)) candidates.push(run);
  if (candidates.length === 0) return [];
  const latest = Math.max(...(await writtenAt(git, place.path, place)));
  return [...new Set(candidates.flatMap(run => (Date.parse(run.startedAt) <= latest && run.subject) || []))];
}
