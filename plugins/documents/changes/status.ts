import {
  WorkbenchError,
  didYouMean,
  readFrontmatter,
  type FileEdit,
  type FileWrite,
  type PluginContext,
} from '../../../src/api';
import { today, type DocumentFile } from '../contract';
import { pathFor } from '../names';
import type { Vault } from '../vault';
import { withFields } from './new-text';

export function refusePackaged({ package: owner, path }: DocumentFile): void {
  if (owner)
    throw new WorkbenchError(
      'read-only',
      `This belongs to the package "${owner}". Change it at its source.`,
      { path },
    );
}

export async function statusesOf(vault: Vault, file: DocumentFile): Promise<string[]> {
  refusePackaged(file);
  const { layout, statuses } = await vault.type(file.type);
  if (layout === 'status') return statuses;
  throw new WorkbenchError('no-status', `The type "${file.type}" has no status: its layout is "${layout}".`, {
    path: file.path,
  });
}

export function withStatus(text: string, status: string): string {
  const fields = readFrontmatter(text)?.fields ?? {};
  return fields.status === status
    ? text
    : withFields(text, { status, updated: 'updated' in fields ? today() : undefined });
}

/** Rewrites the field and moves the file, both or neither. `write` is absent if nothing had to change. */
export async function changeStatus(
  ctx: PluginContext,
  vault: Vault,
  file: DocumentFile,
  status: string,
  options = { undoable: true },
): Promise<{ path: string; write?: FileWrite }> {
  const statuses = await statusesOf(vault, file);
  if (!statuses.includes(status)) {
    const reason = `The type "${file.type}" has no status "${status}". Its statuses are: ${statuses.join(', ')}.${didYouMean(status, statuses)}`;
    throw new WorkbenchError('unknown-status', reason);
  }
  const path = pathFor(file.type, status, file.id);
  const change = (text: string | undefined): string | undefined =>
    text === undefined ? text : withStatus(text, status);
  const [write] = await ctx.files.edit(
    await ctx.catalog.followMoves([{ path: file.path, moveTo: path, change }]),
    options,
  );
  return { path, write };
}

/** Takes a change back. Whatever was edited since is kept. */
export async function undoStatus(
  ctx: PluginContext,
  file: DocumentFile,
  { path, movedTo, before, after }: FileWrite,
  options: { undoable: boolean },
): Promise<void> {
  const change = (text: string | undefined): string | undefined => text && withStatus(text, file.group);
  const [own, ...others] = await ctx.catalog.followMoves([{ path: movedTo ?? path, moveTo: path, change }]);
  const exactly: FileEdit['change'] = text => (text === after ? before : own?.change?.(text));
  await ctx.files.edit([{ path: movedTo ?? path, moveTo: path, change: exactly }, ...others], options);
}
