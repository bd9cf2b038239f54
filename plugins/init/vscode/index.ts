import { Editor, definePlugin } from '../../../src/api';
import type { SetUp } from '..';

export default definePlugin({
  activate(ctx) {
    const editor = ctx.use(Editor);
    ctx.own(
      editor.command('init.setUp', async () => {
        const { created, notes } = await editor.runAction<SetUp>('init');
        const welcome = created.find(path => path.startsWith('doc/project/'));
        for (const note of notes) ctx.ui.notify('warning', note);
        if (welcome) await ctx.ui.openPage(welcome);
        else
          ctx.ui.notify(
            'info',
            created.length > 0
              ? `Added ${created.length} missing starter files.`
              : 'This project is set up already.',
          );
      }),
    );
  },
});
