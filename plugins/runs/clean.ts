import { existsSync } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../src/api';
import { isOpen, savedRefOf, type RunRecord } from '../run-records/contract';
import type { DiskUse } from './contract';
import { Worktree } from './git/worktree';
import { worktreesFolder } from './launch';
import { someOf, type Parts } from './parts';
import { pushedRefOf } from './push';
import { holding } from './recovery';
import { freeWorktree } from './worktree-steps';

const KEPT_DAYS = 30;
/** They explain a merged commit, so they outlive its log. */
const REVIEW_FILE = 'comments.json';

async function sizeOf(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => undefined);
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  let bytes = 0;
  for (const name of await readdir(path).catch(() => [])) bytes += await sizeOf(join(path, name));
  return bytes;
}

/** Why the worktree of a run that is no longer open must stay, if it must. It changes nothing. */
async function workOnlyHere(parts: Parts, run: RunRecord): Promise<string | undefined> {
  const worktree = new Worktree(parts, run);
  try {
    const { tree, nested } = await worktree.snapshot();
    if (nested.length > 0) return `it holds the git repository ${someOf(nested)}`;
    if (worktree.isLocked()) return 'it is locked';
    const saved = await parts.git.resolve(`${savedRefOf(run.id)}^{tree}`);
    return tree === saved ? undefined : 'it has changed since its run ended';
  } catch (error) {
    return messageOf(error);
  }
}

async function useOf(parts: Parts, run: RunRecord): Promise<Omit<DiskUse, 'bytes'> | undefined> {
  const { id, worktree, status } = run;
  if (worktree && existsSync(worktree)) {
    if (isOpen(run)) return { path: worktree, run: id, reason: `its run is ${status}`, isFreeable: false };
    const kept = await workOnlyHere(parts, run);
    return {
      path: worktree,
      run: id,
      reason: kept ?? `its run is ${status}`,
      isFreeable: !kept,
      isLeftover: Boolean(kept),
    };
  }
  if (isOpen(run)) return undefined;
  if (worktree)
    return {
      path: worktree,
      run: id,
      reason: 'its worktree is gone, and its branch is left',
      isFreeable: true,
    };
  const path = parts.records.folderOf(id);
  const isOld = Date.now() - Date.parse(run.updatedAt) > KEPT_DAYS * 24 * 60 * 60 * 1000;
  if (!isOld || (status === 'merged' && !existsSync(join(path, 'events.jsonl')))) return undefined;
  return { path, run: id, reason: `its run has been ${status} for over ${KEPT_DAYS} days`, isFreeable: true };
}

export async function diskUse(parts: Parts): Promise<DiskUse[]> {
  const runs = parts.records.list();
  const uses: Omit<DiskUse, 'bytes'>[] = [];
  for (const run of runs) uses.push(...[await useOf(parts, run)].flatMap(use => use ?? []));
  const folder = parts.ctx.project.repository() && worktreesFolder(parts, { create: false });
  for (const name of folder && existsSync(folder) ? await readdir(folder) : []) {
    const path = join(folder ?? '', name);
    if (!parts.records.find(name)?.worktree)
      uses.push({ path, reason: 'no run knows it', isFreeable: false, isLeftover: true });
  }
  return Promise.all(uses.map(async use => ({ ...use, bytes: await sizeOf(use.path) })));
}

async function forget({ git, records }: Parts, run: RunRecord): Promise<void> {
  for (const refOf of run.base ? [savedRefOf, pushedRefOf] : [])
    await git.text(['update-ref', '-d', refOf(run.id)]);
  if (run.status !== 'merged') return records.remove(run.id);
  const folder = records.folderOf(run.id);
  for (const name of await readdir(folder))
    if (name !== REVIEW_FILE) await rm(join(folder, name), { recursive: true, force: true });
}

export async function clean(parts: Parts): Promise<{ bytes: number; freed: DiskUse[]; kept: DiskUse[] }> {
  const uses = await diskUse(parts);
  const freed: DiskUse[] = [];
  for (const use of uses.filter(({ isFreeable }) => isFreeable)) {
    await holding(parts, use.run ?? '', async lease => {
      const { run } = lease;
      if (isOpen(run)) return;
      await (run.worktree ? freeWorktree(parts, lease, {}) : forget(parts, run));
      if (!lease.run.worktree) freed.push(use);
    }).catch(error => (codeOf(error) === 'busy' ? undefined : Promise.reject(error)));
  }
  const bytes = freed.reduce((total, use) => total + use.bytes, 0);
  return { bytes, freed, kept: uses.filter(use => !freed.includes(use)) };
}
