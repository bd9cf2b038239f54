import { appendFile } from 'node:fs/promises';
import { definePlugin, messageOf, type ActionCall, type PluginContext } from '../../src/api';
import { Drift } from '../drift/contract';
import { CHECKS_PATH } from '../gates/contract';
import { Git, prefixOf } from '../git/contract';
import { DEEPEN, branchFrom, type Branch } from './branch';
import { markdownOf, uriOf } from './markdown';
import { meaningOf } from './meaning';
import type { BranchReport, DriftedItem } from './model';
import { problemsBrought } from './problems';
import { sarifOf } from './sarif';

interface Input {
  base: string;
  format?: 'markdown' | 'sarif';
  strict?: boolean;
}

async function driftBrought(ctx: PluginContext, branch: Branch): Promise<DriftedItem[]> {
  const found = (await ctx.useOptional(Drift)?.causedBy(branch)) ?? [];
  return found.map(({ item: { id, kind, title, path, line }, ...drift }) => ({
    ...{ id, kind, title, path, line },
    ...drift,
  }));
}

async function reportOn(
  ctx: PluginContext,
  { base, strict }: Input,
  call: ActionCall,
): Promise<BranchReport> {
  const branch = await branchFrom(ctx.use(Git), base);
  const [{ problems, existing }, drifted, meaning] = await Promise.all([
    problemsBrought(ctx, branch, call),
    driftBrought(ctx, branch),
    meaningOf(ctx, branch),
  ]);
  const isFailed = strict
    ? problems.length > 0 || drifted.some(({ state }) => state === 'drifted')
    : problems.some(({ severity }) => severity === 'error');
  const notes = [
    ...(branch.changes.length === 0 ? ['It has no changes that the base lacks.'] : []),
    // A task can be completed without an override once its gate is taken out.
    ...(branch.paths.has(CHECKS_PATH) ? [`It changes the checks or gates in \`${CHECKS_PATH}\`.`] : []),
    ...(branch.isShallow ? [`This clone is shallow, so drift may be missed. Run \`${DEEPEN}\`.`] : []),
  ];
  return { base, passed: !isFailed, problems, existing, drifted, ...meaning, notes };
}

/** Where GitHub or GitLab shows the files that its job checked out. */
function filesUrl(prefix: string): string | undefined {
  const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_SHA, CI_PROJECT_URL, CI_COMMIT_SHA } = process.env;
  if (GITHUB_SERVER_URL && GITHUB_REPOSITORY && GITHUB_SHA)
    return `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/blob/${GITHUB_SHA}/${uriOf(prefix)}`;
  return CI_PROJECT_URL && CI_COMMIT_SHA && `${CI_PROJECT_URL}/-/blob/${CI_COMMIT_SHA}/${uriOf(prefix)}`;
}

export default definePlugin({
  activate(ctx) {
    const markdown = (report: BranchReport): string => markdownOf(report, filesUrl(prefixOf(ctx.project)));
    ctx.actions.handle<Input, BranchReport>('report', {
      async run(input, call) {
        const report = await reportOn(ctx, input, call);
        const summary = process.env.GITHUB_STEP_SUMMARY;
        if (summary)
          await appendFile(summary, `\n${markdown(report)}`).catch(error =>
            ctx.ui.notify('warning', `GITHUB_STEP_SUMMARY could not be written: ${messageOf(error)}`),
          );
        return report;
      },
      format: (report, _style, { format }) =>
        format === 'sarif' ? sarifOf(report, ctx.project.version, prefixOf(ctx.project)) : markdown(report),
      exitCode: ({ passed }) => Number(!passed),
    });
  },
});
