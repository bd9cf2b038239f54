import { resolve } from 'node:path';
import { definePlugin } from '../../src/api';
import { buildSite, type Settings } from './build';
import { replaceSite } from './folder';

export default definePlugin<Settings>({
  activate(ctx) {
    ctx.actions.handle<{ out: string; include?: string[] }, { pages: number }>('site.build', {
      async run({ out, include = [] }, call) {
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
