import { definePlugin, isOpenTask } from '../../src/api';
import { CodeLenses } from '../codelens/contract';
import { Runs } from '../runs/contract';

export default definePlugin({
  activate(ctx) {
    const { catalog, actions } = ctx;
    const lenses = ctx.useOptional(CodeLenses);
    if (!lenses || !ctx.useOptional(Runs)) return;
    ctx.own(
      lenses.addSource({
        // From the text in the editor, whose lines may have moved since it was saved.
        lenses: async ({ path, text }) =>
          (await catalog.parse(path, text)).filter(isOpenTask).map(({ key, line }) => ({
            line,
            title: 'Start',
            tooltip: 'An agent works on this task on a branch of its own, for you to review and merge',
            run: () => actions.run('run.start', { item: key }),
          })),
      }),
    );
  },
});
