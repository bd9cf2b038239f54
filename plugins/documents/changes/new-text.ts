import {
  YamlSource,
  escapeMarkdown,
  isRecord,
  parseYaml,
  readFrontmatter,
  setFrontmatterField,
  setYamlValue,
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
const OUR_FENCE = /^((?:`{3,}|~{3,})vector-.*\n)([^]*\n)(.*)$/;

const fill = (part: string, title: string): string => part.replaceAll('<Title>', () => title);

/** The texts and lists in parsed YAML that hold `<Title>`, filled in, each with the keys that lead to it. */
function titledValues(value: unknown, title: string, keys: string[] = []): [string[], YamlValue][] {
  if (isRecord(value))
    return Object.entries(value).flatMap(([key, inner]) => titledValues(inner, title, [...keys, key]));
  const items = [value].flat();
  if (!items.every(item => typeof item === 'string') || !items.some(item => item.includes('<Title>')))
    return [];
  return [[keys, Array.isArray(value) ? items.map(item => fill(item, title)) : fill(String(value), title)]];
}

/** Code gets the title as it is, and one of our fences as a value. */
function codeWithTitle(code: string, title: string): string {
  const [, opening, yaml, closing] = (code.includes('<Title>') && OUR_FENCE.exec(code)) || [];
  if (!yaml) return fill(code, title);
  try {
    const values = titledValues(parseYaml(yaml).value, title);
    if (values.length > 0)
      return (
        opening + values.reduce((text, [keys, value]) => setYamlValue(text, keys, value), yaml) + closing
      );
  } catch {
    // A form's fence is not YAML.
  }
  return fill(code, title);
}

/** A title can hold anything, so in YAML it goes in as a value, and in prose with its marks escaped. */
function withTitle(text: string, title: string): string {
  const { fields = {}, bodyOffset = 0 } = readFrontmatter(text) ?? {};
  const filled = titledValues(fields, title).flatMap(([[key = '', ...inner], value]) =>
    inner.length === 0 ? [[key, value] as const] : [],
  );
  const body = text
    .slice(bodyOffset)
    .replace(CODE_OR_TITLE, match =>
      match === '<Title>' ? escapeMarkdown(title) : codeWithTitle(match, title),
    );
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
