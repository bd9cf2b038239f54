import { resolve } from 'node:path';
import { definePlugin, type ActionCall, type PluginContext, type PluginStatus } from '../../src/api';
import { buildSite, type Settings } from './build';
import { replaceSite } from './folder';

/** Their fences are published as code, which nobody would notice in a CI job. */
async function warnOfUnapproved(ctx: PluginContext<Settings>, call: ActionCall): Promise<void> {
  for (const { id, state } of await ctx.actions.run<PluginStatus[]>('plugin.list', {}, call))
    if (state === 'unapproved')
      ctx.ui.notify(
        'warning',
        `The site is built without the plugin "${id}". Run "vwb plugin approve ${id}", or pass --allow-plugins.`,
      );
}

export default definePlugin<Settings>({
  activate(ctx) {
    ctx.actions.handle<{ out: string; include?: string[] }, { pages: number }>('site.build', {
      async run({ out, include = [] }, call) {
        await warnOfUnapproved(ctx, call);
        const publication = ctx.pages.publish(include);
        try {
          return await replaceSite(ctx.files, resolve(out), draft =>
            buildSite(ctx, publication, draft, call),
          );
        } finally {
          await publication.dispose();
        }
      },
      format: ({ pages }, _style, { out }) => `Wrote ${pages} ${pages === 1 ? 'page' : 'pages'} to ${out}.`,
    });
  },
});
