// Runs on the main thread and in workers.
import { hash } from 'node:crypto';
import { lstatSync, type Stats } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import {
  isMarkdown,
  mergeConflictsIn,
  normalStatus,
  phaseOf,
  problemFrom,
  type FileBlocks,
  type Item,
  type ItemDraft,
  type ItemParser,
  type Outline,
  type ParsedFile,
  type Phase,
  type Problem,
  type Status,
  type StatusSet,
} from '../../api';
import { digest } from '../digest';
import { readText } from '../files/text-io';
import { describe } from '../markdown/describe';
import { outlineOf } from '../markdown/lazy';

/** Sizes and times. Equal stamps mean equal content. Empty if that cannot be promised. */
export type Stamp = readonly number[];

export interface FileEntry {
  path: string;
  stamp: Stamp;
  items: Item[];
  problems?: Problem[];
  blocks?: FileBlocks;
}

export interface ParseJob {
  root: string;
  kind: string;
  options: unknown;
  statuses: readonly StatusSet[];
  /** The plugins' fences that have no hyphen in their name, and so look like plain code. */
  languages: readonly string[];
  siblings?: readonly string[];
}

/** The low bits of its microseconds, which are quicker to store and read, and tell two times apart as well. */
const ticksOf = (ms: number): number => ((ms * 1000) % 2 ** 30) | 0;

const stampOf = ({ size, mtimeMs, ctimeMs }: Stats): Stamp => [size, ticksOf(mtimeMs), ticksOf(ctimeMs)];

export function hasStamp(stamp: Stamp, file: string, stats: Stats, siblings: ParseJob['siblings']): boolean {
  if (!siblings)
    return (
      stamp[0] === stats.size && stamp[1] === ticksOf(stats.mtimeMs) && stamp[2] === ticksOf(stats.ctimeMs)
    );
  const now = stampWith(file, stats, siblings);
  return stamp.length === now.length && stamp.every((value, index) => value === now[index]);
}

/** A symlink could lead out of the project, so it counts as no file. */
function siblingsOf(
  file: string,
  names: readonly string[] = [],
): { name: string; file: string; stats: Stats }[] {
  return names.flatMap(name => {
    const sibling = join(dirname(file), name);
    const stats = lstatSync(sibling, { throwIfNoEntry: false });
    return stats?.isFile() ? [{ name, file: sibling, stats }] : [];
  });
}

/** The stamp of a file together with its siblings. */
function stampWith(file: string, stats: Stats, siblings: ParseJob['siblings'], stamp = stampOf): Stamp {
  if (!siblings) return stamp(stats);
  const stamps = [stats, ...siblingsOf(file, siblings).map(sibling => sibling.stats)].map(stamp);
  return stamps.some(({ length }) => length === 0) ? [] : stamps.flat();
}

/** One that cannot be read has a problem of its own. */
function siblingTexts({ root, siblings }: ParseJob, path: string): Record<string, string> {
  const texts: Record<string, string> = {};
  for (const { name, file } of siblingsOf(resolve(root, path), siblings)) {
    try {
      texts[name] = readText(file, name) ?? '';
    } catch {
      continue;
    }
  }
  return texts;
}

/** A file changed within one tick of the file system's clock could change again and keep its stamp. */
function settledStampOf(stats: Stats): Stamp {
  const tickMs = stats.mtimeMs % 1000 === 0 && stats.ctimeMs % 1000 === 0 ? 2000 : 20;
  return Math.abs(Date.now() - stats.ctimeMs) > tickMs ? stampOf(stats) : [];
}

/** The item's own lines of its file's text. */
export function partOf(text: string, { line, endLine }: Pick<Item, 'line' | 'endLine'>): string {
  return endLine === undefined
    ? text
    : text
        .split('\n', endLine)
        .slice(line - 1)
        .join('\n');
}

/** Those of the item's type, or else those for all types. */
export function statusesFor(sets: readonly StatusSet[], item: Pick<Item, 'type'>): readonly Status[] {
  return (sets.find(({ type }) => type === item.type) ?? sets.find(({ type }) => !type))?.statuses ?? [];
}

function phaseFor(sets: readonly StatusSet[], draft: ItemDraft): Phase | undefined {
  const { status, role } = draft;
  if (status === undefined) return undefined;
  const statuses = statusesFor(sets, draft);
  const declared =
    statuses.find(({ name }) => name === status) ??
    statuses.find(({ name }) => normalStatus(name) === normalStatus(status));
  return declared?.phase ?? phaseOf(status, role);
}

/** `content` is what the revision covers, besides the facts that may follow from a path. */
export function completeItem(
  draft: ItemDraft,
  { kind, statuses }: Pick<ParseJob, 'kind' | 'statuses'>,
  path: string,
  content: string,
): Item {
  const { id, tags = [], links = [], files = [], line = 1, title, status, text, data = null } = draft;
  const {
    role,
    phase = phaseFor(statuses, draft),
    type,
    priority,
    endLine,
    name,
    updated,
    about,
    external,
  } = draft;
  const checklist = draft.checklist?.length ? draft.checklist : undefined;
  const key = `${kind}:${id}`;
  const revision = hash(
    'sha1',
    JSON.stringify([key, title, status, phase, tags]) + content,
    'base64url',
  ).slice(0, 16);
  return {
    key,
    id,
    kind,
    title,
    status,
    tags,
    links,
    files,
    path,
    line,
    text,
    data,
    role,
    phase,
    type,
    priority,
    checklist,
    endLine,
    name,
    updated,
    about,
    external,
    revision,
  };
}

function blocksIn(path: string, outline: Outline, { languages }: ParseJob): FileBlocks | undefined {
  const fences = outline.fences.filter(
    ({ language }) => language.includes('-') || languages.includes(language),
  );
  if (fences.length === 0) return undefined;
  const tops = new Set(fences.map(({ language, body }) => `${language}\n${body.replace(/\n[ \t].*/g, '')}`));
  return {
    path,
    digest: digest(JSON.stringify(fences.map(({ language, body }) => [language, body]))),
    topDigest: digest(JSON.stringify([...tops])),
    fences,
  };
}

/** Throws what the parser throws. */
export async function parseText(
  parser: ItemParser,
  job: ParseJob,
  path: string,
  text: string,
): Promise<{ items: Item[]; problems?: ParsedFile['problems']; blocks?: FileBlocks }> {
  const { options } = job;
  let own: Promise<Outline> | undefined;
  const outline = (markdown = text): Promise<Outline> =>
    markdown === text ? (own ??= outlineOf(text)) : outlineOf(markdown);
  const { items, problems, isTemplate } = await parser({
    path,
    text,
    options,
    outline,
    siblings: job.siblings ? siblingTexts(job, path) : {},
    describe: async (first, last) => describe(path, await outline(), first, last),
  });
  let lines: string[] | undefined;
  const contentOf = ({ line = 1, endLine }: ItemDraft): string =>
    endLine === undefined ? text : (lines ??= text.split('\n')).slice(line - 1, endLine).join('\n');
  const mayHoldBlocks =
    !isTemplate && items.some(({ external }) => !external) && isMarkdown(path) && /```|~~~/.test(text);
  return {
    items: items.map(draft => completeItem(draft, job, path, draft.text ?? contentOf(draft))),
    problems,
    blocks: mayHoldBlocks ? blocksIn(path, await outline(), job) : undefined,
  };
}

const MAX_CONFLICTS = 20;

/** Inside a code block, a marker may be an example. */
async function conflictProblems(text: string, path: string): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const conflict of mergeConflictsIn(text))
    if (problems.push(problemFrom(conflict, path)) === MAX_CONFLICTS) break;
  if (problems.length === 0 || !path.endsWith('.md')) return problems;
  const { fences } = await outlineOf(text);
  const message = 'This code block holds the marker of a merge conflict. If it is an example, indent it.';
  return problems.map(problem =>
    fences.some(({ line, endLine }) => line < problem.line && problem.line < endLine)
      ? { ...problem, severity: 'warning', message }
      : problem,
  );
}

export function failedEntry(path: string, error: unknown): FileEntry {
  return { path, stamp: [], items: [], problems: [problemFrom(error, path)] };
}

/** Never throws: a bad file becomes an entry with a problem. Undefined if the file has gone. */
export async function parseFile(
  parser: ItemParser,
  job: ParseJob,
  path: string,
): Promise<FileEntry | undefined> {
  const file = `${job.root}/${path}`;
  try {
    let stamp: Stamp = [];
    const text = readText(
      file,
      path,
      stats => (stamp = stampWith(file, stats, job.siblings, settledStampOf)),
    );
    if (text === undefined) return undefined;
    const parsed = await parseText(parser, job, path, text);
    const entry: FileEntry = { path, stamp, items: parsed.items, blocks: parsed.blocks };
    const conflicts = await conflictProblems(text, path);
    // Whatever else the parser found is likely to be a consequence.
    const isConflicted = conflicts.some(({ severity }) => severity === 'error');
    const problems = isConflicted ? conflicts : [...conflicts, ...(parsed.problems ?? [])];
    if (problems.length > 0) entry.problems = problems.map(problem => ({ ...problem, path }));
    return entry;
  } catch (error) {
    return failedEntry(path, error);
  }
}
