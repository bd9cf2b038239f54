// What the listings leave out, and why: nothing is skipped in silence.
import { posix } from 'node:path';
import { problemFrom, type Problem } from '../../src/api';
import { Git } from '../git/contract';
import { WORKFLOW_EXTENSION } from './format/model';
import { RunStore } from './runs/store';
import type { Context } from './settings';

const UNVISITED = /^(\.|node_modules$)/;
/** Ends a loop of symlinks. */
const DEEPEST = 8;

async function walk({ files }: Context): Promise<string[]> {
  const found: string[] = [];
  const folders = [''];
  for (const folder of folders)
    for (const { name, kind } of await files.children(folder).catch(() => [])) {
      const path = posix.join(folder, name);
      if (kind === 'file' && name.endsWith(WORKFLOW_EXTENSION)) found.push(path);
      if (kind === 'folder' && !UNVISITED.test(name) && path.split('/').length < DEEPEST) folders.push(path);
    }
  return found;
}

/** Git is asked first, since it knows what is ignored. */
async function allWorkflowFiles(ctx: Context): Promise<string[]> {
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const listed = await ctx
    .useOptional(Git)
    ?.run(['--no-literal-pathspecs', ...listing, '--', `*${WORKFLOW_EXTENSION}`])
    .catch(() => undefined);
  return listed ? [...new Set(listed.toString().split('\0').slice(0, -1))] : walk(ctx);
}

/** The catalog looks in known folders only: searching the whole project would slow every query down. */
export async function unlistedWorkflows(ctx: Context): Promise<Problem[]> {
  const [all, listed, unreadable] = await Promise.all([
    allWorkflowFiles(ctx),
    ctx.catalog.list('workflow'),
    ctx.catalog.problems('workflow'),
  ]);
  const known = new Set([...listed, ...unreadable].map(({ path }) => path));
  const problems: Problem[] = [];
  for (const path of all.filter(path => !known.has(path))) {
    if ((await ctx.files.kind(path).catch(() => undefined)) !== 'file') continue;
    const message = `This workflow is neither listed nor validated. Add "${posix.dirname(path)}" to the setting "folders" of the plugin "workflows".`;
    problems.push({ path, line: 1, rule: 'workflow-unlisted', severity: 'warning', message });
  }
  return problems;
}

/** Warnings, since runs are one machine's own and no part of the repository. */
export async function brokenRuns({ files }: Context): Promise<Problem[]> {
  const faults = await new RunStore(files).faults();
  return faults.map(({ error, path }) => ({ ...problemFrom(error, path), severity: 'warning' }));
}

export function warnOf({ ui }: Context, problems: readonly Problem[]): void {
  for (const { path, line, message } of problems) ui.notify('warning', `${path}:${line}: ${message}`);
}
