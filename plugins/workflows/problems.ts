// The catalog's parser reports what is wrong within a file. These checks also find what it names and the project lacks.
import { auditTime, filter, merge, startWith, switchMap } from 'rxjs';
import { messageOf, type Problem } from '../../src/api';
import { Validation } from '../validation/contract';
import type { WorkflowService } from './contract';
import { brokenRuns, unlistedWorkflows } from './overlooked';
import type { Context } from './settings';

const SETTLE_MS = 500;

export function reportProblems(ctx: Context, workflows: WorkflowService): void {
  async function check(): Promise<Problem[]> {
    const problems: Problem[] = [];
    for (const { path } of await ctx.catalog.list('workflow'))
      for (const { line, rule, severity, message } of await workflows.check(await ctx.files.read(path)))
        problems.push({ path, line, rule, severity, message });
    return problems;
  }
  const validation = ctx.useOptional(Validation);
  const rules = [
    { id: 'workflows', check },
    { id: 'workflow-files', check: () => unlistedWorkflows(ctx) },
    { id: 'workflow-runs', check: () => brokenRuns(ctx) },
  ];
  if (validation) for (const rule of rules) ctx.own(validation.addRule(rule));
  if (ctx.project.host !== 'editor') return;

  let hasShown = false;
  const changes$ = merge(ctx.events.items$.pipe(filter(({ kind }) => kind !== 'run')), ctx.events.config$);
  ctx.own(
    changes$
      .pipe(
        startWith(undefined),
        auditTime(SETTLE_MS),
        switchMap(() => check().catch(error => void ctx.log.debug(messageOf(error)))),
      )
      .subscribe(problems => {
        if (!problems || (problems.length === 0 && !hasShown)) return;
        hasShown = problems.length > 0;
        ctx.problems.set('workflows', problems);
      }),
  );
}
