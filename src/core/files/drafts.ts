// New content is written beside its file first. A writer that is killed leaves that draft behind.
import { randomUUID } from 'node:crypto';
import { lstat, readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { siblingOf } from './locks';

const DRAFT = /^\.vwb-[0-9a-f]{12}\.[0-9a-f-]{36}\.tmp$/;
const ABANDONED_MS = 60_000;

const sweptAt = new Map<string, number>();

export function draftOf(file: string, editId: string = randomUUID()): string {
  return siblingOf(file, `${editId}.tmp`);
}

/** Removes the abandoned drafts in `file`'s folder. It lists a folder once a minute at most, and never fails. */
export async function sweepDrafts(file: string): Promise<void> {
  const folder = dirname(file);
  const oldest = Date.now() - ABANDONED_MS;
  if ((sweptAt.get(folder) ?? 0) > oldest) return;
  sweptAt.set(folder, Date.now());
  const names = await readdir(folder).catch(() => []);
  const drafts = names.filter(name => DRAFT.test(name)).map(name => join(folder, name));
  await Promise.allSettled(drafts.map(async draft => (await lstat(draft)).mtimeMs < oldest && rm(draft)));
}
