// What the listings leave out, and why: nothing is skipped in silence.
import { posix } from 'node:path';
import { problemFrom, type Problem } from '../../src/api';
import { WORKFLOW_EXTENSION } from './format/model';
import { RunStore } from './runs/store';
import type { Context } from './settings';

/** The catalog looks in known folders only: searching the whole project would slow every query down. */
export async function unlistedWorkflows(ctx: Context): Promise<Problem[]> {
  const { holdsOnlyItems } = await ctx.catalog.paths();
  const [all, listed, unreadable] = await Promise.all([
    ctx.files.walk({
      takes: path => path.endsWith(WORKFLOW_EXTENSION),
      enters: folder => !holdsOnlyItems(folder),
    }),
    ctx.catalog.list('workflow'),
    ctx.catalog.problems('workflow'),
  ]);
  const known = new Set([...listed, ...unreadable].map(({ path }) => path));
  const problems: Problem[] = [];
  for (const path of all.filter(path => !known.has(path))) {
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
