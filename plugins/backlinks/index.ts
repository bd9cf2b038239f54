import { definePlugin } from '../../src/api';
import { citedSectionLinks } from './cited-sections';
import { linksAction } from './links-action';
import { backlinksSection } from './section';

export default definePlugin({
  activate(ctx) {
    ctx.actions.handle('links', linksAction(ctx.catalog));
    ctx.pages.addSection(backlinksSection(ctx));
    ctx.pages.addSection(citedSectionLinks);
  },
});
