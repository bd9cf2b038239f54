import { definePlugin } from '../../src/api';
import { Merges, keepLater } from '../resolve/contract';
import { Validation, strandedBelow } from '../validation/contract';
import { handleChanges } from './changes/actions';
import { checkConfig } from './checks/config';
import { checkDocuments } from './checks/documents';
import { repair } from './checks/repair';
import { DOCUMENT_KIND, DocumentSidebar, Documents, PACKAGES_FOLDER, documentAt } from './contract';
import { packageOf } from './names';
import { handleReading } from './reading';
import { SidebarExtensions, SidebarToken } from './sidebar-extensions';
import { handleEditing } from './tools/editing';
import { followLanguageRules, handleLanguages } from './tools/languages';
import { VaultToken, Vault } from './vault';

export default definePlugin({
  async activate(ctx) {
    const vault = new Vault(ctx);
    await vault.config();
    const sidebar = new SidebarExtensions();
    ctx.provide(Documents, vault);
    ctx.provide(VaultToken, vault);
    ctx.provide(DocumentSidebar, sidebar);
    ctx.provide(SidebarToken, sidebar);
    ctx.catalog.addResolver({
      order: 100,
      kind: DOCUMENT_KIND,
      rootOf: from => packageOf(from) && `${PACKAGES_FOLDER}/${packageOf(from)}`,
      resolve: async (target, from) => (await vault.locate(target, from))?.path,
    });
    const languages = followLanguageRules(ctx);
    handleReading(ctx, vault);
    handleChanges(ctx, vault);
    handleEditing(ctx, vault);
    handleLanguages(ctx, languages);
    ctx.actions.handle('doc.version', { run: () => ctx.project.version });

    // A change of status moves the file, whichever action makes it.
    ctx.files.guard(async ({ movedTo, after }) => {
      if (!movedTo || !documentAt(movedTo)) return undefined;
      const warning = await strandedBelow(ctx.catalog, (await ctx.catalog.parse(movedTo, after ?? ''))[0]);
      return warning ? async () => ctx.ui.notify('warning', warning) : undefined;
    });

    const merging = ctx.useOptional(Merges)?.addFormat({
      syntax: 'markdown',
      globs: async () => (await vault.config()).types.map(({ name }) => `doc/${name}/**/*.md`),
      sets: ['tags', 'related', 'files', 'aliases', 'supersedes'],
      tiebreaks: { updated: keepLater },
    });
    if (merging) ctx.own(merging);

    const validation = ctx.useOptional(Validation);
    if (!validation) return;
    ctx.own(validation.addRule({ id: 'document-config', check: () => checkConfig(ctx, vault, languages) }));
    ctx.own(
      validation.addRule({
        id: 'documents',
        check: () => checkDocuments(ctx, vault),
        repair: call => repair(ctx, vault, call),
      }),
    );
  },
});
