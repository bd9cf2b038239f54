import type { PluginContext } from '../../../src/api';
import type { DocumentType, Layout } from '../contract';
import { summarize, type DocumentSummary } from '../reading';
import type { Vault } from '../vault';
import { createDocument, createForAgent, type NewDocument } from './create';
import { createType, createTypeForAgent, refreshRuleFile, type NewType } from './create-type';
import { renameDocument } from './rename';
import { renumberDocument } from './renumber';
import { changeStatus } from './status';

type TypeToolInput = Omit<NewType, 'name' | 'codeWidth'> & {
  doc_type: string;
  layout: Layout;
  'code-width': number;
};

export function handleChanges(ctx: PluginContext, vault: Vault): void {
  const { actions } = ctx;
  actions.handle<NewDocument, DocumentSummary>('doc.create', {
    run: async request => summarize(ctx, (await createDocument(ctx, vault, request)).path),
    format: ({ path }) => `Created ${path}`,
  });
  actions.handle<{ id: string; status: string }, DocumentSummary>('doc.status', {
    run: async ({ id, status }) =>
      summarize(ctx, (await changeStatus(ctx, vault, await vault.one(id), status)).path),
    format: ({ id, status, path }) => `${id} is ${status}, in ${path}`,
  });
  actions.handle<{ id: string; slug: string; title?: string }, DocumentSummary>('doc.rename', {
    run: async ({ id, slug, title }) =>
      summarize(ctx, await renameDocument(ctx, vault, await vault.one(id), slug, title)),
    format: ({ path }) => `Renamed to ${path}`,
  });
  actions.handle<{ id: string }, DocumentSummary & { content: string; unsure: string[] }>('doc.renumber', {
    async run({ id }) {
      const { path, unsure } = await renumberDocument(ctx, vault, id);
      return { ...(await summarize(ctx, path)), content: await ctx.files.read(path), unsure };
    },
    format: ({ path, unsure }) =>
      [
        `Renumbered to ${path}`,
        ...(unsure.length > 0
          ? ['These links give only the old code, and may have meant it. Check them:']
          : []),
        ...unsure.map(place => `  ${place}`),
      ].join('\n'),
  });
  actions.handle<NewType, DocumentType>('doc.create-type', {
    run: request => createType(ctx, vault, request),
    format: ({ name, template }) => `Created the type ${name}. Its template is ${template}.`,
  });
  actions.handle<object, { changed: string[] }>('doc.refresh-rule', {
    run: async () => ({ changed: await refreshRuleFile(ctx, vault) }),
    format: ({ changed: [path] }) => (path ? `Wrote ${path}` : 'Nothing changed.'),
  });
  actions.handle<{ doc_type: string; name: string; slug: string; category?: string }>('doc.create-prompt', {
    run: ({ doc_type: type, name: title, ...rest }) => createForAgent(ctx, vault, { type, title, ...rest }),
  });
  actions.handle<TypeToolInput>('doc.create-type-prompt', {
    run: ({ doc_type: name, 'code-width': codeWidth, ...rest }) =>
      createTypeForAgent(ctx, vault, { name, codeWidth, ...rest }),
  });
}
