import {
  lineAt,
  linkTypeOfField,
  linksIn,
  textList,
  type ItemDraft,
  type ItemLink,
  type ItemParser,
  type Outline,
} from '../../src/api';
import { inspect } from './checks/inspect';
import { documentAt, roleOfType, shortNameOf, type DocumentFile } from './contract';
import type { DocumentFacts, ParserOptions, TypeShape } from './facts';
import { TEMPLATE_TYPE } from './names';
import { isInTitle, mayMention, mentionsIn } from './prose';

/** A template's fields describe its product, with `<placeholders>`. */
function isRealText(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== '' && !/^<.*>$/.test(value);
}

const realText = (value: unknown): string | undefined => (isRealText(value) ? value : undefined);

/** Without quotes, YAML reads `[[id]]` as a list in a list. */
function targetsOf(value: unknown): string[] {
  if (value === undefined) return [];
  return [value]
    .flat(3)
    .filter(isRealText)
    .flatMap(text =>
      text.startsWith('[[') ? linksIn(text).map(({ target }) => target) : textList(text.replace(/\|.*/, '')),
    )
    .filter(text => !/^(null|~)$/.test(text));
}

/** The links that the frontmatter gives a meaning get their type, and are added if they did not look like links. */
function linksOf({ links, frontmatter }: Outline): ItemLink[] {
  const bodyLine = frontmatter?.bodyLine ?? 1;
  const all = links.map(({ target, line, tentative, type }): ItemLink => ({ target, line, tentative, type }));
  for (const [field, value] of Object.entries(frontmatter?.fields ?? {})) {
    const type = linkTypeOfField(field);
    for (const target of type ? targetsOf(value) : []) {
      const link = all.find(one => one.line < bodyLine && one.target === target && !one.type);
      if (link) link.type = type;
      else all.push({ target, line: frontmatter?.lineOf([field]) ?? 1, tentative: true, type });
    }
  }
  return all;
}

function draftOf(
  file: DocumentFile,
  type: TypeShape | undefined,
  outline: Outline,
): ItemDraft<DocumentFacts> {
  const fields = outline.frontmatter?.fields ?? {};
  const { title, tags, files } = fields;
  const group = file.group.split('/')[0] || undefined;
  const data: DocumentFacts = { type: file.type };
  if (type?.layout === 'category' && !type.guessed) data.category = group;
  const boxes = outline.checklist;
  if (boxes.length > 0) data.checklist = [boxes.filter(({ done }) => done).length, boxes.length];
  const supersedes = targetsOf(fields.supersedes);
  const supersededBy = targetsOf(fields.superseded_by ?? fields['superseded-by']);
  if (supersedes.length > 0) data.supersedes = supersedes;
  if (supersededBy.length > 0) data.supersededBy = supersededBy;
  const isLayoutKnown = type && !type.guessed;
  const status = isLayoutKnown ? (type.layout === 'status' ? group : undefined) : realText(fields.status);
  return {
    id: file.package ? `${file.package}/${file.id}` : file.id,
    // Once the id is filled in, angle brackets are the author's own.
    title:
      (fields.id === file.id && typeof title === 'string' && title) ||
      (realText(title) ?? (file.slug || file.id)),
    status,
    role: roleOfType(file.type),
    phase: status === undefined ? undefined : new Map(Object.entries(type?.phases ?? {})).get(status),
    type: file.type,
    priority: realText(fields.priority),
    checklist: outline.checklist,
    updated: realText(fields.updated) ?? realText(fields.created),
    ...(file.package ? { external: true } : { name: shortNameOf(file) }),
    tags: textList(tags).filter(isRealText),
    // A template's files and links are for its product.
    ...(file.type === TEMPLATE_TYPE
      ? { links: outline.links.map(({ target, line }) => ({ target, line, tentative: true })) }
      : { links: linksOf(outline), files: textList(files).filter(isRealText) }),
    data,
  };
}

function factsForValidation(text: string, outline: Outline): Partial<DocumentFacts> {
  const mentions = mayMention(outline)
    ? mentionsIn(text, outline).filter(id => !isInTitle(text, id, outline))
    : [];
  const extensions = outline.links.filter(
    ({ syntax, target }) => syntax === 'wikilink' && /^[^#]*\.md(#|$)/.test(target),
  );
  return {
    ...(extensions.length > 0 && { extensions: extensions.map(({ target, line }) => [target, line]) }),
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
  if (outline.frontmatter) Object.assign(draft.data, factsForValidation(text, outline));
  if (notes.length > 0) draft.data.notes = notes;
  return { items: [draft], problems, isTemplate: type.name === TEMPLATE_TYPE };
};

export default parse;
