import { WorkbenchError } from './errors';
import { didYouMean } from './text/suggest';

/** What an item is for. Features go by this, and never by its kind or path. */
export type Role = 'decision' | 'task' | 'note' | 'thread' | 'record';

/** What a status means. `done` is finished or in force, and `dropped` is scrapped, rejected or superseded. */
export type Phase = 'open' | 'active' | 'done' | 'dropped';

export const PHASES: readonly Phase[] = ['open', 'active', 'done', 'dropped'];

/** Read as "this item's parent is", "this item blocks" and so on. `cites` names a source file, and `embeds` an image. */
export type LinkType =
  'parent' | 'blocks' | 'blocked-by' | 'supersedes' | 'superseded-by' | 'cites' | 'embeds';

const FIELD_TYPES: LinkType[] = ['parent', 'blocks', 'blocked-by', 'supersedes', 'superseded-by'];

/** The type of the links in a frontmatter field, such as `blocked_by`. */
export function linkTypeOfField(field: string): LinkType | undefined {
  const name = field.replace('_', '-') as LinkType;
  return FIELD_TYPES.includes(name) ? name : undefined;
}

export interface ItemLink {
  /** As written between `[[` and `]]` without the label, or a project path that starts with `/`. */
  target: string;
  line: number;
  /** A value that is a link only if it resolves, such as one in frontmatter. It is never reported as broken. */
  tentative?: boolean;
  /** Absent for a plain link. */
  type?: LinkType;
}

/** Anything that a team keeps: a document, task, review thread, memory, workflow or run. */
export interface Item<Data = unknown> {
  /** `kind:id` */
  key: string;
  id: string;
  kind: string;
  title: string;
  status?: string;
  tags: string[];
  links: ItemLink[];
  /** Cited source files: paths or globs. */
  files: string[];
  /** Empty for an item on a server. */
  path: string;
  line: number;
  /** What full-text search reads, when that is not the whole file. */
  text?: string;
  /** The source's own facts, as plain JSON. */
  data: Data;
  role?: Role;
  /** If the item gives none, it is that of its status in the source's `statuses`, or else follows by {@link phaseOf}. */
  phase?: Phase;
  /** A division of its kind, such as `rfc` or `bug`. */
  type?: string;
  priority?: string;
  checklist?: { done: boolean; line: number }[];
  /** The last line of an item that is only a part of its file. */
  endLine?: number;
  /** A short name in lower case that outlasts a change of title, such as `rfc-7`. Commits and branches use it. */
  name?: string;
  /** When it says that it last changed, as it is written there. */
  updated?: string;
  /** For a thread: the branch under review, and the line of its first file on which it was written. */
  about?: { branch?: string; line?: number };
  /** It belongs to another project, so it cites none of this one's files. */
  external?: boolean;
  /** A hash of its content, which is the same in every checkout. The catalog sets it. */
  revision?: string;
}

export type ItemDraft<Data = unknown> = Pick<Item<Data>, 'id' | 'title' | 'data'> &
  Partial<Pick<Item<Data>, 'status' | 'tags' | 'links' | 'files' | 'line' | 'text'>> &
  Partial<ItemMeaning>;

export type ItemMeaning = Pick<
  Item,
  'role' | 'phase' | 'type' | 'priority' | 'checklist' | 'endLine' | 'name' | 'updated' | 'about' | 'external'
>;

export interface Status {
  name: string;
  phase: Phase | undefined;
}

/** How all items stand to each other at one moment, by their typed links. Links to nothing are left out. */
export interface ItemGraph {
  /** Nearest first. */
  ancestorsOf(item: Item): Item[];
  childrenOf(item: Item): readonly Item[];
  /** Closed ones too. */
  blockersOf(item: Item): readonly Item[];
  blockedBy(item: Item): readonly Item[];
  /** The items that supersede it, whichever of the two says so. */
  successorsOf(item: Item): readonly Item[];
  /** What holds up the item or one of its ancestors. */
  openBlockersOf(item: Item): Item[];
  /** An open task whose status is not `draft`, `blocked` or `deferred`, that nothing blocks, and that has no closed ancestor. */
  isReady(item: Item): boolean;
  /** As `isReady`, whatever blocks it. */
  isWaiting(item: Item): boolean;
  /** By its checklist or, without one, by the tasks below it. */
  progressOf(item: Item): { done: number; total: number } | undefined;
}

const USUAL_STATUSES: Record<Phase, string> = {
  open: 'open todo to-do backlog new draft proposed planned pending ready blocked unresolved',
  active: 'active in-progress doing started wip review in-review running waiting',
  done: 'done completed complete closed finished resolved merged accepted approved adopted implemented published final',
  dropped:
    "dropped scrapped cancelled canceled rejected withdrawn superseded deprecated obsolete archived abandoned discarded wontfix won't-do won't-fix superceded",
};
const PHASE_BY_STATUS = new Map(
  PHASES.flatMap(phase => USUAL_STATUSES[phase].split(' ').map(status => [status, phase] as const)),
);

/** A status as people type it, such as `In Progress`, in the form `in-progress`. */
export function normalStatus(status: string): string {
  return status
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '-');
}

/** The phase that a status usually means. An unknown one leaves a task open, and anything else without a phase. */
export function phaseOf(status: string | undefined, role?: Role): Phase | undefined {
  if (status === undefined) return undefined;
  const normal = normalStatus(status);
  // An active task is under way, but an active rule or lesson is in force.
  if (normal === 'active' && (role === 'decision' || role === 'note')) return 'done';
  return PHASE_BY_STATUS.get(normal) ?? (role === 'task' ? 'open' : undefined);
}

export function isOpenTask({ role, phase }: Item): boolean {
  return role === 'task' && phase !== 'done' && phase !== 'dropped';
}

/** Of `statuses`, the one that `wanted` names, or else the first whose phase it names. Throws `unknown-status`. */
export function statusNamed(statuses: readonly Status[], wanted: string): string {
  const normal = normalStatus(wanted);
  const inPhase = statuses.filter(({ phase }) => phase === normal);
  const status =
    statuses.find(({ name }) => name === wanted) ??
    statuses.find(({ name }) => normalStatus(name) === normal) ??
    inPhase.find(({ name }) => normalStatus(name) !== 'draft') ??
    inPhase[0];
  if (status) return status.name;
  const names = statuses.map(({ name }) => name);
  const reason = `There is no status "${wanted}" here. The statuses are: ${names.join(', ')}.${didYouMean(wanted, names)}`;
  throw new WorkbenchError('unknown-status', reason);
}
