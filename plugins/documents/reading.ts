import { WorkbenchError, type Item, type PluginContext, type TextStyle } from '../../src/api';
import { PACKAGES_FOLDER, documentAt, type DocumentData, type DocumentFile } from './contract';
import { isFolderName } from './names';
import { ambiguous, unknownType, type Vault } from './vault';

export interface DocumentSummary {
  id: string;
  type: string;
  title: string;
  status?: string;
  category?: string;
  path: string;
}

/** How the MCP tools name a document. */
export interface Address {
  doc_type: string;
  code: number;
  package?: string;
}

function summaryOf({ id, type, slug, path }: DocumentFile, item?: Item<DocumentData>): DocumentSummary {
  const category = item?.data.category;
  return {
    id: item?.id ?? id,
    type,
    title: item?.title ?? slug,
    ...(item?.status && { status: item.status }),
    ...(category && { category }),
    path,
  };
}

export async function summarize(ctx: PluginContext, path: string): Promise<DocumentSummary> {
  const file = documentAt(path);
  if (!file) throw new WorkbenchError('not-found', 'This is not a governed document.', { path });
  return summaryOf(file, (await ctx.catalog.at<DocumentData>(path))[0]);
}

function formatSummaries(documents: readonly DocumentSummary[], style: TextStyle): string {
  if (documents.length === 0) return 'No documents.';
  return style.table(
    documents.map(({ id, title, status, category }) => [id, style.dim(status ?? category ?? ''), title]),
  );
}

export async function findByAddress(
  ctx: PluginContext,
  vault: Vault,
  address: Address,
): Promise<DocumentFile> {
  const { doc_type: type, code } = address;
  const owner = address.package || undefined;
  if (owner && !(isFolderName(owner) && (await ctx.files.kind(`${PACKAGES_FOLDER}/${owner}/doc`))))
    throw new WorkbenchError('not-found', `The package "${owner}" is not synced. Run "vwb package sync".`);
  await vault.type(type, owner);
  const [file, ...others] = (await vault.listing(owner !== undefined)).withCode(type, code, owner);
  if (!file) throw new WorkbenchError('not-found', `There is no ${type} with the code ${code}.`);
  if (others.length > 0) throw ambiguous(`${type}-${code}`, [file, ...others]);
  return file;
}

export function handleReading(ctx: PluginContext, vault: Vault): void {
  ctx.actions.handle<{ type?: string }, DocumentSummary[]>('doc.list', {
    async run({ type }) {
      const { types, problems } = await vault.config();
      for (const { path, line, message } of problems) ctx.ui.notify('warning', `${path}:${line}: ${message}`);
      if (type !== undefined && !types.some(({ name }) => name === type)) throw unknownType(type, types);
      const items = new Map((await vault.items()).map(item => [item.path, item]));
      return (await vault.list(type)).map(file => summaryOf(file, items.get(file.path)));
    },
    format: formatSummaries,
  });

  ctx.actions.handle<{ id: string }, DocumentSummary & { content: string }>('doc.show', {
    async run({ id }) {
      const { path } = (await vault.locate(id)) ?? (await vault.one(id));
      return { ...(await summarize(ctx, path)), content: await ctx.files.read(path) };
    },
    format: ({ content }) => content,
  });

  ctx.actions.handle<Address>('doc.find', {
    async run(address) {
      const { path, package: owner = '' } = await findByAddress(ctx, vault, address);
      return { path: await ctx.files.absolute(path), package: owner, content: await ctx.files.read(path) };
    },
  });
}
