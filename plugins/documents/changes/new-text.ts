import {
  YamlSource,
  escapeMarkdown,
  readFrontmatter,
  setFrontmatterField,
  type YamlValue,
} from '../../../src/api';
import { today, type DocumentFile, type DocumentType } from '../contract';

export const quoted = (code: string): YamlSource => new YamlSource(`"${code}"`);

/** What a type without a template gets, and what a new type's template starts as. */
export function skeleton({
  name,
  layout,
  initialStatus,
}: Pick<DocumentType, 'name' | 'layout' | 'initialStatus'>): string {
  const place = { status: [`status: ${initialStatus}`], category: ['category: <Category>'], directory: [] }[
    layout
  ];
  return [
    '---',
    `id: ${name}-<code>-<slug>`,
    `type: ${name}`,
    'code: "<code>"',
    'slug: <slug>',
    'title: <Title>',
    'description: <One sentence that says what this is about.>',
    ...place,
    'created: <YYYY-MM-DD>',
    'updated: <YYYY-MM-DD>',
    'tags: []',
    'related: []',
    '---',
    '',
    '# <Title>',
    '',
  ].join('\n');
}

/** Sets the fields that differ, so that the others keep their quoting. */
export function withFields(text: string, fields: Record<string, YamlValue | undefined>): string {
  const present = readFrontmatter(text)?.fields;
  return Object.entries(fields).reduce(
    (result, [key, value]) =>
      value === undefined || present?.[key] === value ? result : setFrontmatterField(result, key, value),
    text,
  );
}

const CODE_OR_TITLE = /(`{3,}|~{3,})[^]*?\1|`[^`\n]+`|<Title>/g;

/** A title can hold anything, so in frontmatter it goes in as a value, and in prose with its marks escaped. */
function withTitle(text: string, title: string): string {
  const fill = (part: string): string => part.replaceAll('<Title>', () => title);
  const { fields = {}, bodyOffset = 0 } = readFrontmatter(text) ?? {};
  const filled = Object.entries(fields).flatMap(([key, value]): [string, YamlValue][] => {
    const items = [value].flat();
    if (!items.every(item => typeof item === 'string') || !items.some(item => item.includes('<Title>')))
      return [];
    return [[key, Array.isArray(value) ? items.map(fill) : fill(String(value))]];
  });
  const body = text
    .slice(bodyOffset)
    .replace(CODE_OR_TITLE, match => (match === '<Title>' ? escapeMarkdown(title) : fill(match)));
  return withFields(text.slice(0, bodyOffset) + body, Object.fromEntries(filled));
}

/** Fills in a template's placeholders, and adds whatever else a valid document needs. */
export function fillTemplate(
  template: string,
  type: DocumentType,
  file: DocumentFile,
  title: string,
): string {
  const values: Record<string, string> = { code: file.code, slug: file.slug, 'YYYY-MM-DD': today() };
  // `<code>` with a closing tag is HTML.
  const text = withTitle(
    template.replace(/<(code(?!.*<\/code>)|slug|YYYY-MM-DD)>/g, (_, name: string) => values[name] ?? ''),
    title,
  );
  const { code, description, tags } = readFrontmatter(text)?.fields ?? {};
  return withFields(text, {
    id: file.id,
    type: type.name,
    code: code === file.code ? undefined : quoted(file.code),
    slug: file.slug,
    title,
    description: description && !/^<.*>$/s.test(String(description)) ? undefined : title,
    ...(type.layout !== 'directory' && { [type.layout]: file.group }),
    created: today(),
    tags: tags ? undefined : [],
  });
}
