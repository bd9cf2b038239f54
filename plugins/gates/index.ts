import { auditTime, merge, tap } from 'rxjs';
import { definePlugin, statusNamed } from '../../src/api';
import { Guidance } from '../guidance/contract';
import { Merges } from '../resolve/contract';
import { Validation } from '../validation/contract';
import { handleActions } from './actions';
import { ChecksFile } from './config';
import { Checks, GateRecords, Gates, type CheckService } from './contract';
import { evidenceRule } from './evidence-rule';
import { fingerprint, type Code } from './fingerprint';
import { GUIDE } from './guide';
import { Gatekeeper } from './keeper';
import { MERGE_FORMATS } from './merge';
import { proofsOf } from './proofs';
import { Records } from './records';
import { Requirements } from './requirements';
import { gateRule } from './rule';
import { CheckRunner } from './runner';
import { gateSection } from './section';
import { subjectOf } from './subject';

const REFRESH_MS = 300;

export default definePlugin({
  activate(ctx) {
    const config = new ChecksFile(ctx);
    const records = new Records(ctx.files, ctx.catalog);
    const runner = new CheckRunner(ctx, records);
    const requirements = new Requirements(ctx, config, runner);
    const keeper = new Gatekeeper(ctx, config, requirements, records);
    const parts = { config, records, runner, keeper, requirements };
    ctx.files.guard(write => keeper.guard(write));
    ctx.provide(Gates, {
      addRequirement: requirement => requirements.add(requirement),
      checks: async () => (await config.rules()).checks.map(({ name, run }) => ({ name, command: run })),
      async needsOf(item, wanted) {
        const subject = await subjectOf(ctx, item);
        if (!subject) return [];
        return keeper.needsOf(
          subject,
          subject.statuses.length > 0 ? statusNamed(subject.statuses, wanted) : wanted,
        );
      },
    });
    ctx.provide(GateRecords, { proofsOf: items => proofsOf(ctx, parts, items) });
    handleActions(ctx, parts);
    const merges = ctx.useOptional(Merges);
    if (merges) for (const format of MERGE_FORMATS) ctx.own(merges.addFormat(format));
    const guidance = ctx.useOptional(Guidance);
    if (guidance)
      ctx.own(guidance.addTopic({ ...GUIDE, isUsed: async () => (await config.file.read()).exists }));
    const validation = ctx.useOptional(Validation);
    if (validation)
      for (const rule of [gateRule(ctx, parts), evidenceRule(ctx.files)]) ctx.own(validation.addRule(rule));

    // Pages share one fingerprint until a file changes. The guard always takes its own.
    let shown: Promise<Code> | undefined;
    const code = (): Promise<Code> => (shown ??= fingerprint(ctx));
    const changed$ = merge(ctx.events.files$, config.file.changed$).pipe(
      tap(() => (shown = undefined)),
      auditTime(REFRESH_MS),
    );
    ctx.own(
      changed$.subscribe(() => void config.file.read().then(({ exists }) => exists && ctx.pages.refresh())),
    );
    const checks: CheckService = {
      stateOf: async name => runner.stateOf(await config.check(name), code),
      outputOf: async name => runner.output((await config.check(name)).name),
      async handle(event, name, item, call) {
        const check = await config.check(name);
        if (event === 'output') await ctx.ui.showText(`${check.name}.log`, await runner.output(check.name));
        else await ctx.actions.run('check.run', { name, for: item }, call);
      },
    };
    ctx.provide(Checks, checks);
    ctx.pages.addSection(gateSection(ctx, parts, checks, code));
  },
});
