import { definePlugin } from '../../src/api';
import { blockRule } from './blocks';
import { Validation, type Report } from './contract';
import { linkRule } from './links';
import { forAgents, forGitHub, forPeople, isError } from './output';
import { slipSection } from './section';
import { statusRule } from './statuses';
import { strandedFault } from './stranded';
import { teamKindRule } from './team-kinds';
import { Validator } from './validator';

export default definePlugin({
  activate(ctx) {
    const validator = new Validator(ctx);
    const { root, host } = ctx.project;
    ctx.provide(Validation, validator);
    validator.addRule(blockRule(ctx, validator));
    validator.addRule(linkRule(ctx));
    validator.addRule(statusRule(ctx));
    validator.addRule(teamKindRule(ctx));
    validator.addRule({
      id: 'stranded',
      async check() {
        const { catalog } = ctx;
        const [items, graph, paths] = await Promise.all([catalog.list(), catalog.graph(), catalog.paths()]);
        return items.flatMap(item => {
          const { path, line, external } = item;
          // Other tools leave optional steps open below a ticked one.
          const message = !external && strandedFault(item, graph);
          return message && !paths.isForeign(path)
            ? [{ path, line, rule: 'closed-parent', severity: 'warning' as const, message }]
            : [];
        });
      },
    });
    ctx.pages.addSection(slipSection(ctx));

    ctx.actions.handle<{ fix?: boolean; format?: 'text' | 'github' }, Report>('validate', {
      onlyReads: ({ fix }) => !fix,
      async run({ fix = false }, call) {
        const report = await validator.run(fix, call);
        if (host === 'editor') await validator.publish(report);
        return report;
      },
      format(report, style, { format = process.env.GITHUB_ACTIONS === 'true' ? 'github' : 'text' }) {
        return format === 'github'
          ? forGitHub(report, root, process.env.GITHUB_WORKSPACE)
          : forPeople(report, style);
      },
      exitCode: ({ problems }) => Number(problems.some(isError)),
    });
    ctx.actions.handle<{ fix?: boolean }>('validate.report', {
      onlyReads: ({ fix }) => !fix,
      run: async ({ fix = false }, call) => forAgents(await validator.run(fix, call), root),
    });
    ctx.actions.handle('validate.repair', {
      run: async (_input, call) => forAgents(await validator.run(true, call), root),
    });
  },
});
