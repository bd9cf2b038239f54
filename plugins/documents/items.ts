import type { ItemDraft, ItemParser, Outline } from '../../src/api';
import { documentAt, type DocumentFile } from './contract';
import type { DocumentFacts, ParserOptions, TypeShape } from './facts';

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

const parse: ItemParser<ParserOptions | undefined, DocumentFacts> = async ({ path, options, outline }) => {
  const file = documentAt(path);
  const type = options?.types.find(({ name }) => name === file?.type);
  return { items: file && (type || file.package) ? [draftOf(file, type, await outline())] : [] };
};

export default parse;
