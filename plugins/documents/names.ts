import { WorkbenchError, slugOf } from '../../src/api';
import { PACKAGES_FOLDER, type DocumentType } from './contract';

export interface Reference {
  package?: string;
  type: string;
  code: string;
  /** As written, without the package and `.md`. */
  id: string;
}

export const SLUG = /^[a-z0-9]+(-[a-z0-9]+)*$/;

/** A template's frontmatter describes its product and not itself. */
export const TEMPLATE_TYPE = 'template';

/** The code is the first segment of digits alone. */
const ID = /^(?:([^/]+)\/)?(([^/\s]+?)-(\d+)(?:-[^/]*?)?)(?:\.md)?$/;
const ALIAS = /^(\p{L}[\p{L}\d _-]*?) (\d+)(?::.*)?$/u;

/** Reads `rfc-7`, `rfc-0007-any-slug.md`, `acme/rfc-7` and the alias title `RFC 0007: Name`. */
export function parseReference(text: string): Reference | undefined {
  const id = ID.exec(text);
  if (id) return { package: id[1], id: id[2] ?? '', type: id[3] ?? '', code: id[4] ?? '' };
  const [, type, code] = ALIAS.exec(text) ?? [];
  return type && code ? { id: text, type: type.replaceAll(' ', '-'), code } : undefined;
}

export function codeKey(type: string, code: string | number, owner = ''): string {
  return `${owner}/${type.toLowerCase()}/${String(code).replace(/^0+/, '')}`;
}

export function packageOf(path: string): string | undefined {
  return path.startsWith(`${PACKAGES_FOLDER}/`) ? path.split('/')[2] : undefined;
}

/** Whether `name` is one visible folder on every platform. */
export function isFolderName(name: string): boolean {
  return /^[^\s./\\:*?"<>|\p{Cc}][^/\\:*?"<>|\p{Cc}]*$/u.test(name) && !/[. ]$/.test(name);
}

export function pathFor(type: string, group: string, id: string): string {
  return ['doc', type, group, `${id}.md`].filter(Boolean).join('/');
}

/** Whether a file in this group lies where the type's layout puts documents. */
export function isPlaced(
  { layout, statuses }: Pick<DocumentType, 'layout' | 'statuses'>,
  group: string,
): boolean {
  if (layout === 'status') return statuses.includes(group);
  return layout === 'category' ? group !== '' && !group.includes('/') : group === '';
}

export function checkSlug(slug: string, what = 'slug'): void {
  if (SLUG.test(slug)) return;
  const reason = `The ${what} "${slug}" must be lower-case letters and digits joined by hyphens, such as "${slugOf(slug)}".`;
  throw new WorkbenchError('invalid-input', reason);
}
