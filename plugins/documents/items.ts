import { lineAt, type ItemDraft, type ItemParser, type Outline } from '../../src/api';
import { inspect } from './checks/inspect';
import { documentAt, type DocumentFile } from './contract';
import type { DocumentFacts, ParserOptions, TypeShape } from './facts';
import { mayMention, mentionsIn } from './prose';

/** A template's fields describe its product, with `<placeholders>`. */
function realText(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() !== '' && !/^<.*>$/.test(value) ? value : undefined;
}

function draftOf(
  file: DocumentFile,
  type: TypeShape | undefined,
  outline: Outline,
): ItemDraft<DocumentFacts> {
  const { title, status, tags } = outline.frontmatter?.fields ?? {};
  const group = file.group.split('/')[0] || undefined;
  const data: DocumentFacts = { type: file.type };
  if (type?.layout === 'category' && !type.guessed) data.category = group;
  const boxes = outline.checklist;
  if (boxes.length > 0) data.checklist = [boxes.filter(({ done }) => done).length, boxes.length];
  const isLayoutKnown = type && !type.guessed;
  return {
    id: file.package ? `${file.package}/${file.id}` : file.id,
    title: realText(title) ?? (file.slug || file.id),
    status: isLayoutKnown ? (type.layout === 'status' ? group : undefined) : realText(status),
    tags: [tags].flat().flatMap(tag => realText(tag) ?? []),
    links: outline.links.map(({ target, line, tentative }) => ({ target, line, tentative })),
    data,
  };
}

function factsForValidation(text: string, outline: Outline, options: ParserOptions): Partial<DocumentFacts> {
  const fences = outline.fences.filter(
    ({ language }) => language.includes('-') || options.fences.includes(language),
  );
  const mentions = mayMention(outline) ? mentionsIn(text, outline) : [];
  return {
    ...(fences.length > 0 && { fences: fences.map(({ language, line, body }) => [language, line, body]) }),
    ...(mentions.length > 0 && { mentions: mentions.map(({ text: id, from }) => [id, lineAt(text, from)]) }),
  };
}

const parse: ItemParser<ParserOptions | undefined, DocumentFacts> = async ({
  path,
  text,
  options,
  ...input
}) => {
  const file = documentAt(path);
  if (!options) return { items: file ? [draftOf(file, undefined, await input.outline())] : [] };
  const type = options.types.find(({ name }) => path.startsWith(`doc/${name}/`));
  if (!type || (type.guessed && !file)) return { items: [] };
  const outline = await input.outline();
  const { problems, notes } = inspect({ path, text, outline, type, file });
  if (!file) return { items: [], problems: [...problems, ...notes] };
  const draft = draftOf(file, type, outline);
  if (outline.frontmatter) Object.assign(draft.data, factsForValidation(text, outline, options));
  if (notes.length > 0) draft.data.notes = notes;
  return { items: [draft], problems };
};

export default parse;
