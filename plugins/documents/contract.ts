import type { Observable } from 'rxjs';
import {
  readFrontmatter,
  setFrontmatterField,
  token,
  type Disposable,
  type Item,
  type Phase,
  type Problem,
  type Role,
} from '../../src/api';

export const DOCUMENT_KIND = 'document';
/** A document of a synced package. Its id is `package/id`, and it is never moved or validated. */
export const PACKAGE_DOCUMENT_KIND = 'package-document';
export const TYPES_PATH = '.vector/document-types.yaml';
export const PACKAGES_FOLDER = '.vector-database/packages';

export type Layout = 'status' | 'category' | 'directory';

export interface DocumentType {
  name: string;
  layout: Layout;
  codeWidth: number;
  /** In declared order. Empty unless the layout is `status`. */
  statuses: string[];
  /** What its own statuses mean, where the usual words do not tell. */
  phases?: Record<string, Phase>;
  initialStatus?: string;
  description?: string;
  tags: string[];
  /** The ids of the template, the authoring prompt and the form of a new document. */
  template?: string;
  prompt?: string;
  form?: string;
  /** Made up from the folders, because the config cannot be parsed. Good for reading only. */
  guessed?: boolean;
}

export interface VaultConfig {
  exists: boolean;
  /** In declared order, without those too broken to use. */
  types: readonly DocumentType[];
  /** The file has never been readable, so `types` follow from the folders. */
  isGuessed: boolean;
  /** The `doc-type` section. */
  globals: Readonly<Record<string, string>>;
  problems: readonly Problem[];
}

/** What a document's path says. Identity comes from here and never from frontmatter. */
export interface DocumentFile {
  path: string;
  /** The file's name without `.md`. */
  id: string;
  type: string;
  /** With its padding. Codes compare as numbers. */
  code: string;
  slug: string;
  /** The folders between `doc/<type>/` and the file: its status or category, or `""`. */
  group: string;
  package?: string;
}

/** The `data` of a document's item. Its `status` is the folder's, and only a status layout has one. */
export interface DocumentData {
  type: string;
  category?: string;
  /** Checked boxes and all boxes. Absent when there are none. */
  checklist?: [done: number, total: number];
  /** Link targets, from the fields `supersedes` and `superseded_by`. Absent when empty. */
  supersedes?: string[];
  supersededBy?: string[];
}

export type DocumentItem = Item<DocumentData>;

/** Answers from file names alone, so nothing here waits for the index. Titles are in the catalog. */
export interface DocumentsService {
  config(): Promise<VaultConfig>;
  /** The declared statuses whose folder exists, or every category folder. None for a directory layout. */
  groups(type: string): Promise<string[]>;
  /** The project's own documents at any depth, by type, code and slug. */
  list(type?: string): Promise<readonly DocumentFile[]>;
  /** Follows an id in any form that a link may take. In a package's file, `from`, a bare id means that package. A code that documents share finds none. */
  locate(reference: string, from?: string): Promise<DocumentFile | undefined>;
  /** The config, a document or a folder may have changed. */
  changed$: Observable<unknown>;
}

export const Documents = token<DocumentsService>('documents');

export interface SidebarRow {
  /** Stable, and unique among all added rows. */
  id: string;
  label: string;
  description?: string;
  tooltip?: string;
  /** A codicon's name, and a theme colour's id. */
  icon?: string;
  color?: string;
  /** The `viewItem` of menus in the view `vectorWorkbench.documents`. Their commands get `{ row }`. */
  contextValue?: string;
  open?(): unknown;
  children?(): SidebarRow[] | Promise<SidebarRow[]>;
}

export interface SidebarRoots {
  rows(): SidebarRow[] | Promise<SidebarRow[]>;
  changed$?: Observable<unknown>;
  /** Its rows have a pane of their own while this one is empty, so they show here only beside others. */
  isGuest?: boolean;
}

export type RowDecoration = Pick<SidebarRow, 'description' | 'tooltip' | 'icon' | 'color'>;

export interface SidebarDecorator {
  /** Called for each row that is drawn, so answer from memory. */
  decorate(document: DocumentFile): RowDecoration | undefined;
  changed$?: Observable<unknown>;
}

/** Put `startup` in `activateOn`. Outside the editor, what is added here is never called. */
export interface SidebarService {
  /** Rows above the types, in the order of adding. Pass the result to `ctx.own`. */
  addRoots(roots: SidebarRoots): Disposable;
  /** Descriptions and tooltips are joined, and the last icon wins. Pass the result to `ctx.own`. */
  addDecorator(decorator: SidebarDecorator): Disposable;
}

export const DocumentSidebar = token<SidebarService>('documents.sidebar');

const DOCUMENT_PATH =
  /^(?:\.vector-database\/packages\/([^/]+)\/)?doc\/([^/]+)\/(?:(.+)\/)?(\2-(\d+)(?:-([^/\n]+))?)\.md$/;

/** Undefined unless the path is `doc/<type>/…/<type>-<code>-<slug>.md`. Whether the type is declared is not checked. */
export function documentAt(path: string): DocumentFile | undefined {
  const match = DOCUMENT_PATH.exec(path);
  if (!match) return undefined;
  const { 1: owner, 2: type = '', 3: group = '', 4: id = '', 5: code = '', 6: slug = '' } = match;
  const file: DocumentFile = { path, id, type, code, slug, group };
  if (owner) file.package = owner;
  return file;
}

/** A document's type and number, which no rename changes. */
export function shortNameOf({ type, code }: DocumentFile): string {
  return `${type}-${Number(code)}`.toLowerCase();
}

export function roleOfType(type: string): Role {
  return type === 'task' ? 'task' : 'decision';
}

export function compareDocuments(a: DocumentFile, b: DocumentFile): number {
  return Number(a.code) - Number(b.code) || (a.slug < b.slug ? -1 : Number(a.slug > b.slug));
}

/** The rule that tells agents which types there are, and the template that it is made from. */
export const RULE_FILE = 'doc/ai-rule/active/ai-rule-00003-documentation.md';
export const RULE_TEMPLATE = 'template-00006-documentation';

/** The local date, as frontmatter holds it. */
export function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** `previous` is the rule file's present text, whose `created` is kept. */
export function ruleFileText(
  template: string,
  types: readonly Pick<DocumentType, 'name' | 'tags' | 'description'>[],
  previous = '',
): string {
  const list = types
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(
      ({ name, tags, description }) =>
        `- **${name}**${tags.length > 0 ? ` (${tags.join(', ')})` : ''}${description ? `: ${description}` : ''}`,
    );
  const created = readFrontmatter(previous)?.fields.created;
  const text = template.replaceAll('#{types}', () => list.join('\n'));
  const dated = setFrontmatterField(
    text,
    'created',
    typeof created === 'string' && created ? created : today(),
  );
  return setFrontmatterField(dated, 'updated', today());
}
