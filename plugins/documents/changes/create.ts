import { WorkbenchError, substitute, slugFor, type PluginContext } from '../../../src/api';
import { TYPES_PATH, type DocumentFile, type DocumentType } from '../contract';
import { checkSlug, isFolderName, pathFor } from '../names';
import { ambiguous, type Vault } from '../vault';
import { withNextCode } from './codes';
import { fillTemplate, skeleton } from './new-text';

const DEFAULT_PROMPT = 'prompts-00002-create-doc';

export interface NewDocument {
  type: string;
  title: string;
  slug?: string;
  category?: string;
}

export async function readPrompt(ctx: PluginContext, vault: Vault, id: string): Promise<string> {
  const file = await vault.locate(id);
  if (file) return ctx.files.read(file.path);
  const namesakes = (await vault.listing()).matching(id);
  if (namesakes.length > 0) throw ambiguous(id, namesakes);
  throw new WorkbenchError(
    'no-prompt',
    `The prompt ${id} does not exist. Create it, or name another.${await vault.suggest(id)}`,
    {
      path: TYPES_PATH,
    },
  );
}

async function groupFor(vault: Vault, type: DocumentType, category: string | undefined): Promise<string> {
  if (type.layout === 'directory') return '';
  if (type.layout === 'status') {
    if (type.initialStatus && type.statuses.includes(type.initialStatus)) return type.initialStatus;
    throw new WorkbenchError('config', `Set "initial-status" of "${type.name}" to one of its statuses.`, {
      path: TYPES_PATH,
    });
  }
  if (category && isFolderName(category)) return category;
  const known = await vault.groups(type.name);
  const reason = category
    ? `The category "${category}" cannot be the name of a folder.`
    : `A document of the type "${type.name}" needs a category${known.length > 0 ? `: a new one, or one of ${known.join(', ')}` : ''}.`;
  throw new WorkbenchError('invalid-input', reason);
}

/** With `verbatim`, a template keeps its placeholders for the agent that asked for the document. */
export async function createDocument(
  ctx: PluginContext,
  vault: Vault,
  request: NewDocument,
  verbatim = false,
): Promise<DocumentFile> {
  const title = request.title.trim().replace(/\s*[\r\n]\s*/g, ' ');
  const { slug = await slugFor(title) } = request;
  checkSlug(slug);
  const type = await vault.type(request.type);
  const group = await groupFor(vault, type, request.category);
  const [source] = await vault.named(type.template ?? '');
  if (type.template && !source)
    ctx.ui.notify(
      'warning',
      `The template ${type.template} does not exist, so a plain one is used.${await vault.suggest(type.template)}`,
    );
  const template = source && (await ctx.files.read(source.path));
  return withNextCode(ctx, type, async code => {
    const id = `${type.name}-${code}-${slug}`;
    const file = { path: pathFor(type.name, group, id), id, type: type.name, code, slug, group };
    await ctx.files.create(
      file.path,
      verbatim && template ? template : fillTemplate(template ?? skeleton(type), type, file, title),
    );
    return file;
  });
}

/** The prompt is read first, so that a failure leaves no orphan. */
export async function createForAgent(
  ctx: PluginContext,
  vault: Vault,
  request: NewDocument,
): Promise<string> {
  const prompt = await readPrompt(ctx, vault, (await vault.type(request.type)).prompt ?? DEFAULT_PROMPT);
  const { path, type, code, slug } = await createDocument(ctx, vault, request, true);
  const absolute = await ctx.files.absolute(path);
  const { text } = substitute(prompt, { 'doc-type': type, code, slug, 'file-path': absolute });
  return `path: ${absolute}\ncode: ${code}\n\n${text}`;
}
