// comments.json, version 2. People and agents edit it by hand, so reading fills in what is missing and keeps the rest.
import { WorkbenchError, isRecord, parseJsonObject, replaceSpans } from '../../src/api';
import type { Anchor } from './anchors';

export interface Author {
  kind: string;
  name?: string;
  model?: string;
  version?: string;
}

export interface Comment {
  id: string;
  body: string;
  timestamp?: string;
  author?: Author | string;
  replyTo?: string;
  tags?: string[];
  /** On a reply that suggests a change: the hash of the thread's lines as they were then. */
  suggestedFor?: string;
}

export interface Thread {
  id: string;
  seq: number;
  title?: string;
  /** Absent on a thread about the whole review. */
  filePath?: string;
  startLine?: number;
  endLine?: number;
  /** Set for the old side of the diff. */
  side?: 'base';
  state: 'unresolved' | 'resolved';
  tags: string[];
  anchorText?: string;
  anchor?: Anchor;
  /** The keys of the tasks whose agents wrote its lines. */
  tasks?: string[];
  comments: Comment[];
}

export type SideSnapshot = { kind: 'absent' } | { kind: 'file' | 'symlink'; hash: string; mode: string };

export interface ReviewFile {
  version: number;
  /** The branch under review, and its base. */
  sourceBranch: string;
  targetBranch: string;
  sourceCommit?: string;
  targetCommit?: string;
  seqCounter: number;
  threads: Thread[];
  reviewedFiles?: string[];
  reviewedFileSnapshots?: Record<string, { version: 1; left: SideSnapshot; right: SideSnapshot }>;
}

const BODY = /[{,]\s*"body"\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")/g;

/** In the indentation, line ending and BOM of the text that it replaces. */
export function formatJson(value: unknown, like = ''): string {
  const text = `${JSON.stringify(value, undefined, /\n([ \t]+)"/.exec(like)?.[1] ?? 2)}\n`;
  return (
    (like.startsWith('\uFEFF') ? '\uFEFF' : '') +
    (like.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text)
  );
}

export function recordsIn(
  holder: Record<string, unknown>,
  key: string,
  path: string,
): Record<string, unknown>[] {
  const list = (holder[key] ??= []);
  if (Array.isArray(list) && list.every(isRecord)) return list;
  throw new WorkbenchError('bad-review', `"${key}" must be a list of objects.`, { path });
}

/** Gives each entry an id of its own. One made up here is the same on every read, and is stored by the next write. */
function ensureIds(entries: Record<string, unknown>[], prefix: string): void {
  const seen = new Set<string>();
  entries.forEach((entry, index) => {
    const given = typeof entry.id === 'string' || typeof entry.id === 'number' ? String(entry.id) : '';
    let id = given || `${prefix}-${index + 1}`;
    while (seen.has(id)) id += `-${index + 1}`;
    seen.add((entry.id = id));
  });
}

/** Agents and scripts that write the file themselves sometimes quote a number. */
function unquote(holder: Record<string, unknown>, keys: readonly string[]): void {
  for (const key of keys) {
    const value = holder[key];
    if (typeof value === 'string' && /^\d+$/.test(value)) holder[key] = Number(value);
  }
}

export function parseReview(text: string, path: string): ReviewFile {
  const file = parseJsonObject(text, path);
  const threads = recordsIn(file, 'threads', path);
  for (const key of ['sourceBranch', 'targetBranch']) if (typeof file[key] !== 'string') file[key] = '';
  unquote(file, ['version', 'seqCounter']);
  for (const thread of threads) unquote(thread, ['seq', 'startLine', 'endLine']);
  ensureIds(threads, 't');
  const isNumbered = typeof file.seqCounter === 'number';
  let counter = isNumbered
    ? threads.reduce((most, { seq }) => Math.max(most, Number(seq) || 0), Number(file.seqCounter))
    : 0;
  for (const thread of threads) {
    if (!isNumbered || typeof thread.seq !== 'number') thread.seq = ++counter;
    if (typeof thread.state !== 'string') thread.state = 'unresolved';
    thread.tags = [thread.tags ?? []].flat().map(String);
    const comments = recordsIn(thread, 'comments', path);
    ensureIds(comments, 'c');
    for (const comment of comments) comment.body = String(comment.body ?? '');
  }
  return Object.assign(file, { seqCounter: counter, version: file.version ?? 1 }) as unknown as ReviewFile;
}

/** Changes each comment's body where it stands in the text. A file that is cut off or of another version stays as it is. */
export async function withBodies(text: string, change: (body: string) => Promise<string>): Promise<string> {
  try {
    if (parseReview(text, '').version !== 2) return text;
  } catch {
    return text;
  }
  const spans = [];
  for (const { 0: entry, 1: literal = '""', index } of text.matchAll(BODY)) {
    const body = String(JSON.parse(literal));
    const changed = await change(body);
    const to = index + entry.length;
    if (changed !== body) spans.push({ from: to - literal.length, to, by: JSON.stringify(changed) });
  }
  return replaceSpans(text, spans);
}

/** The thread's file, unless its path is absolute or climbs out of the project. */
export function fileOf({ filePath }: Pick<Thread, 'filePath'>): string | undefined {
  const path = typeof filePath === 'string' ? filePath.replaceAll('\\', '/').replace(/^\.\//, '') : '';
  return path === '' || /^(\/|[a-z]:)|(^|\/)\.\.(\/|$)|\0/i.test(path) ? undefined : path;
}

const SIGNATURE = /\s*^~Written by [^\n]*\s*$(?![^])/m;
const UNNAMED: Record<string, string> = { human: 'Human', agent: 'Agent' };

/** A comment as it is shown: an agent's identity once, from `author`, without the signature that repeats it. */
export function present({ author, body }: Comment): {
  name: string;
  detail: string;
  isAgent: boolean;
  body: string;
} {
  const {
    kind = '',
    name,
    model,
    version,
  } = typeof author === 'string' ? { name: author } : ((author ?? {}) as Partial<Author>);
  const isAgent = kind === 'agent';
  return {
    isAgent,
    name: String(name || (UNNAMED[kind] ?? 'Unknown')),
    detail: [model, version].filter(Boolean).join(' · '),
    body: isAgent && name ? body.replace(SIGNATURE, '') : body,
  };
}

export function titleOf({ title, comments }: Thread): string {
  const text = typeof title === 'string' && title ? title : (comments[0]?.body.trim().split('\n')[0] ?? '');
  return text.length > 80 ? `${text.slice(0, 79)}…` : text;
}

export function numberOf({ seq }: Thread): string {
  return `#${String(seq).padStart(2, '0')}`;
}
