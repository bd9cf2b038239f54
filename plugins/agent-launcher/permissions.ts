// What an unattended agent may do without asking a person.
import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { Decision, PermissionRequest } from './contract';

export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return !isAbsolute(steps) && steps.split(sep)[0] !== '..';
}

/** Follows symlinks, as far as the path exists. */
function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realPathOf(dirname(path)), basename(path)),
  );
}

export async function defaultDecision(
  { kind, paths, command, ownTool }: PermissionRequest,
  cwd: string,
  checks: readonly string[],
): Promise<Decision> {
  if (ownTool) return 'allow';
  if (kind === 'execute') return checks.includes(command?.trim() ?? '') ? 'allow' : 'deny';
  if ((kind !== 'read' && kind !== 'edit') || paths.length === 0) return 'deny';
  const folder = await realPathOf(cwd);
  // An edit in .git could plant a hook.
  const isAllowed = (path: string): boolean =>
    isInside(folder, path) && (kind === 'read' || !/(^|[\\/])\.git([\\/]|$)/i.test(relative(folder, path)));
  return (await Promise.all(paths.map(realPathOf))).every(isAllowed) ? 'allow' : 'deny';
}
