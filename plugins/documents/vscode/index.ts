import { definePlugin } from '../../../src/api';
import { TheVault } from '../vault';
import { showSidebar } from './sidebar';

export default definePlugin({
  activate(ctx) {
    showSidebar(ctx, ctx.use(TheVault));
  },
});
