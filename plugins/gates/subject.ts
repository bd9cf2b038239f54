import { readFrontmatter, type Item, type PluginContext } from '../../src/api';
import { DOCUMENT_KIND, Documents, documentAt } from '../documents/contract';
import { Tasks } from '../tasks/contract';
import type { Gate } from './config';

/** A task or a document, as one text at one path has it. */
export interface Subject extends Pick<Item, 'kind' | 'id' | 'path'> {
  type: string;
  status: string;
  /** Those that it can take. */
  statuses: readonly string[];
  /** A document's frontmatter may claim another status than its folder gives it. */
  claimed: string;
  text: string;
  /** When it says that it last changed. */
  dated: string;
}

export async function subjectIn(
  ctx: PluginContext,
  path: string,
  text: string | undefined,
): Promise<Subject | undefined> {
  if (text === undefined) return undefined;
  const file = documentAt(path);
  if (file && !file.package) {
    const { types = [] } = (await ctx.useOptional(Documents)?.config()) ?? {};
    const { layout, statuses = [] } = types.find(({ name }) => name === file.type) ?? {};
    const { status: claimed = '', updated, created } = readFrontmatter(text)?.fields ?? {};
    // Where the type has no status folders, `status` is only a field. A template's describes its product.
    if (layout !== 'status') return undefined;
    const status = file.group.split('/')[0] ?? '';
    return {
      kind: DOCUMENT_KIND,
      id: file.id,
      path,
      type: file.type,
      status,
      statuses,
      claimed: String(claimed),
      text,
      dated: String(updated || created || ''),
    };
  }
  const tasks = ctx.useOptional(Tasks);
  const task = await tasks?.taskIn(path, text);
  return (
    tasks &&
    task && {
      kind: 'task',
      id: task.id,
      path,
      type: task.type,
      status: task.status,
      statuses: await tasks.statuses(),
      claimed: task.status,
      text,
      dated: task.updatedAt,
    }
  );
}

export function covers({ kind, type }: Gate, subject: Pick<Subject, 'kind' | 'type'>): boolean {
  const isOfKind = kind === subject.kind || (subject.kind === DOCUMENT_KIND && kind === subject.type);
  return isOfKind && (type === undefined || type === subject.type);
}

export function has(subject: Subject | undefined, status: string): boolean {
  return subject?.status === status || subject?.claimed === status;
}

export function enters(before: Subject | undefined, after: Subject, status: string): boolean {
  return (
    before?.status !== status &&
    (after.status === status || (after.claimed === status && before?.claimed !== status))
  );
}
