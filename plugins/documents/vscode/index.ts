import { definePlugin } from '../../../src/api';
import { VaultToken } from '../vault';
import { registerChanging } from './changing';
import { registerCreating } from './creating';
import { followExplorer } from './explorer';
import { showSidebar } from './sidebar';

export default definePlugin({
  activate(ctx) {
    const vault = ctx.use(VaultToken);
    registerChanging(ctx, vault, showSidebar(ctx, vault));
    registerCreating(ctx, vault);
    followExplorer(ctx, vault);
  },
});
