import { YamlSource, lineEndingOf, readFrontmatter, setFrontmatterField } from '../../../src/api';
import type { Task } from '../contract';
import { KEYS, spellingOf, splitLead } from './read';
import { yamlScalar } from './scalars';

type Field = keyof typeof KEYS;

/** What a write sets. An empty value leaves its key out. */
export type TaskFields = Partial<Pick<Task, Field | 'body'>>;

const FIELDS = Object.keys(KEYS) as Field[];
const INDENT = 4;

function sourceOf(field: Field, text: string): string {
  return field === 'createdAt' || field === 'updatedAt' ? text : yamlScalar(text);
}

function framed(body: string): string {
  if (body === '') return '\n';
  return (body.startsWith('\n') ? '' : '\n') + body + (body.endsWith('\n') ? '' : '\n');
}

/** A new file, byte for byte as Beans writes it. */
export function newTaskText(id: string, fields: TaskFields): string {
  const lines = FIELDS.flatMap(field => {
    const value = fields[field] ?? '';
    if (value.length === 0 && field !== 'title' && field !== 'status') return [];
    return typeof value === 'string'
      ? [`${KEYS[field]}: ${sourceOf(field, value)}`]
      : [`${KEYS[field]}:`, ...value.map(item => `${' '.repeat(INDENT)}- ${yamlScalar(item)}`)];
  });
  return ['---', `# ${id}`, ...lines, '---', framed(fields.body ?? '')].join('\n');
}

/** Opens a missing key where Beans would have it, so that a later write by Beans moves nothing. */
function withKey(text: string, field: Field): string {
  const frontmatter = readFrontmatter(text);
  if (!frontmatter || KEYS[field] in frontmatter.fields) return text;
  const later = FIELDS.slice(FIELDS.indexOf(field) + 1).map(name => KEYS[name]);
  const nextEntry = new RegExp(`^(?:${later.join('|')}):`, 'm');
  const at = later.length > 0 ? text.slice(0, frontmatter.bodyOffset).search(nextEntry) : -1;
  return at === -1 ? text : `${text.slice(0, at)}${KEYS[field]}:${lineEndingOf(text)}${text.slice(at)}`;
}

/** A key that was spelled another way is read all the same, so it must not stay beside the new one. */
function withoutMisspelt(text: string, key: string): string {
  const frontmatter = readFrontmatter(text);
  const written = frontmatter ? spellingOf(key, frontmatter) : key;
  return written === key ? text : setFrontmatterField(text, written, undefined);
}

function withField(original: string, field: Field, value: string | string[]): string {
  const text = withoutMisspelt(original, KEYS[field]);
  if (value.length === 0) return setFrontmatterField(text, KEYS[field], undefined);
  const source =
    typeof value === 'string'
      ? new YamlSource(sourceOf(field, value))
      : // A plain item that holds these would fall apart in a list written as [a, b].
        value.map(item => (/[,[\]{}]/.test(item) ? item : new YamlSource(yamlScalar(item))));
  return setFrontmatterField(withKey(text, field), KEYS[field], source, { indent: INDENT });
}

/** A body that was not framed by line breaks in the usual way stays so. */
function withBody(text: string, body: string): string {
  const eol = lineEndingOf(text);
  const head = text.slice(0, readFrontmatter(text)?.bodyOffset);
  const old = text.slice(head.length).replaceAll('\r\n', '\n');
  const wanted = body.replaceAll('\r\n', '\n');
  let result = framed(wanted);
  if (old.trim() !== '' && wanted !== '') {
    if (!old.startsWith('\n') && !wanted.startsWith('\n')) result = result.slice(1);
    if (!old.endsWith('\n') && !wanted.endsWith('\n')) result = result.slice(0, -1);
    if (old.endsWith('\n\n') && wanted.endsWith('\n')) result += '\n';
  }
  return head + (head.endsWith('\n') ? '' : eol) + result.replaceAll('\n', eol);
}

/** Changes the given fields and leaves every other byte alone. */
export function editTaskText(text: string, fields: TaskFields): string {
  const [lead, rest] = splitLead(text);
  const edited = FIELDS.reduce((result, field) => {
    const value = fields[field];
    return value === undefined ? result : withField(result, field, value);
  }, rest);
  return lead + (fields.body === undefined ? edited : withBody(edited, fields.body));
}
