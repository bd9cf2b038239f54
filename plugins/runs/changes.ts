import { posix } from 'node:path';
import { WorkbenchError } from '../../src/api';
import type { RunRecord } from '../run-records/contract';
import type { RunDiff } from './contract';
import { Worktree, type Snapshot } from './git/worktree';
import type { Parts } from './parts';

const STATUSES = { A: 'added', D: 'deleted', R: 'renamed' } as const;

export function requireWorktree(run: RunRecord): RunRecord & { base: string; start: string } {
  const { base, start } = run;
  if (base !== undefined && start !== undefined) return { ...run, base, start };
  const reason = `${run.id} worked in place, so its changes are in your own files. "git diff" shows them.`;
  throw new WorkbenchError('wrong-status', reason);
}

async function sidesOf(parts: Parts, run: RunRecord): Promise<Snapshot & { from: string }> {
  const { start } = requireWorktree(run);
  if (run.status === 'merged') return { from: `${run.commit}^`, tree: run.commit ?? '', nested: [] };
  return { from: start, ...(await new Worktree(parts, run).snapshot()) };
}

export async function filesBetween(
  { git }: Parts,
  { from, tree, nested }: Snapshot & { from: string },
): Promise<RunDiff['files']> {
  const fields = await git.fields(['diff-tree', '-r', '-z', '--name-status', '--find-renames', from, tree]);
  const inProject = (path = ''): string => posix.relative(`/${git.prefix}`, `/${path}`);
  const files = new Map<string, RunDiff['files'][number]>();
  for (let at = 0; at < fields.length;) {
    const status = STATUSES[fields[at++]?.[0] as keyof typeof STATUSES] ?? 'modified';
    const oldPath = status === 'renamed' ? inProject(fields[at++]) : undefined;
    const path = inProject(fields[at++]);
    files.set(path, { path, status, oldPath });
  }
  for (const path of nested.map(inProject)) if (!files.has(path)) files.set(path, { path, status: 'added' });
  return [...files.values()];
}

export async function changesOf(parts: Parts, run: RunRecord): Promise<RunDiff['files']> {
  return filesBetween(parts, await sidesOf(parts, run));
}

export async function diffOf(parts: Parts, run: RunRecord): Promise<RunDiff> {
  const sides = await sidesOf(parts, run);
  const args = [
    '-c',
    'core.quotePath=false',
    'diff-tree',
    '-r',
    '--patch',
    '--find-renames',
    sides.from,
    sides.tree,
  ];
  const [files, patch] = await Promise.all([
    filesBetween(parts, sides),
    parts.git.service.run(args, { cwd: parts.git.repository.top }),
  ]);
  return { files, patch: String(patch) };
}
