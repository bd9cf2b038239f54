import { definePlugin } from '../../src/api';
import { DocumentSidebar, Documents } from './contract';
import { handleReading } from './reading';
import { SidebarExtensions, TheSidebar } from './sidebar-extensions';
import { TheVault, Vault } from './vault';

export default definePlugin({
  async activate(ctx) {
    const vault = new Vault(ctx);
    await vault.config();
    const sidebar = new SidebarExtensions();
    ctx.provide(Documents, vault);
    ctx.provide(TheVault, vault);
    ctx.provide(DocumentSidebar, sidebar);
    ctx.provide(TheSidebar, sidebar);
    ctx.catalog.addResolver({
      order: 100,
      resolve: async (target, from) => (await vault.locate(target, from))?.path,
    });
    handleReading(ctx, vault);
  },
});
