import { definePlugin, requireTarget } from '../../src/api';
import { AgentLauncher } from '../agent-launcher/contract';
import { Guidance } from '../guidance/contract';
import { assemble, type Context } from './assemble';
import { isQuestion } from './by-text';
import { Contexts } from './contract';
import { MAX_ENTRIES, gather, gatherAnswers } from './gather';
import { GUIDE } from './guide';
import { neighbourhoodSection } from './neighbourhood';
import { ContextToken, type ContextService } from './service';

const NOTHING = 'No decision, task, open thread or memory is linked to this.';
const AT_LINE = /^(.+):([1-9]\d*)$/;

export default definePlugin<{ budget: number }>({
  activate(ctx) {
    const service: ContextService = {
      gather: (target, options) => gather(ctx, target, options),
      async contextOf(name, { budget = ctx.settings.budget, withoutTarget = false } = {}) {
        if (
          isQuestion(name) &&
          !(await ctx.catalog.resolve(name)) &&
          (await ctx.catalog.find(name)).length === 0
        )
          return assemble(ctx, await gatherAnswers(ctx, name), budget);
        const [, path, line] = ((await ctx.catalog.resolve(name)) ? undefined : AT_LINE.exec(name)) ?? [];
        const target = await requireTarget(ctx.catalog, path ?? name);
        const { entries, ...rest } = await gather(ctx, { ...target, line: line ? Number(line) : undefined });
        const wanted = entries.filter(({ item }) => !withoutTarget || item.key !== target.item?.key);
        return assemble(ctx, { ...rest, entries: wanted }, budget);
      },
    };
    ctx.provide(ContextToken, service);
    ctx.provide(Contexts, {
      textFor: async (name, options) => (await service.contextOf(name, options)).text,
    });
    ctx.pages.addSection(neighbourhoodSection(ctx));
    ctx.actions.handle<{ target: string; budget?: number }, Context>('context.get', {
      run: ({ target, budget }) => service.contextOf(target, { budget }),
      format: ({ text, omitted }, style) =>
        omitted > 0
          ? `${text}\n\n${style.dim(`${omitted} more did not fit. A larger --budget shows up to ${MAX_ENTRIES} in all.`)}`
          : text || NOTHING,
    });

    const guidance = ctx.useOptional(Guidance);
    if (guidance) ctx.own(guidance.addTopic(GUIDE));

    const launcher = ctx.useOptional(AgentLauncher);
    if (!launcher) return;
    for (const name of ['context', 'related']) {
      ctx.own(
        launcher.addVariable({
          name,
          resolve: async ({ subject }) =>
            subject && (await service.contextOf(subject, { withoutTarget: name === 'related' })).text,
        }),
      );
    }
  },
});
