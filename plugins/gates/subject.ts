import {
  normalStatus,
  phaseOf,
  readFrontmatter,
  type Item,
  type PluginContext,
  type Status,
  type StatusSet,
} from '../../src/api';
import type { Gate } from './config';

/** An item with a status, as one text at one path has it. */
export interface Subject extends Item {
  status: string;
  /** Those that it can take. */
  statuses: readonly Status[];
  /** Its frontmatter may claim another status than its folder gives it. */
  claimed: string;
  /** The line that states its status. */
  statusLine: number;
}

/** A gate as it applies to one item, with `status` in that item's own words. */
export interface OwnGate extends Gate {
  /** The gate names a phase or another kind's status. */
  isImplied?: boolean;
  /** Why it cannot be passed: it would apply but for a typing error. */
  typo?: string;
}

export async function subjectsIn(
  { catalog }: PluginContext,
  path: string,
  text: string | undefined,
): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const item of text === undefined ? [] : await catalog.parse(path, text)) {
    const { status, external, endLine } = item;
    if (status === undefined || external) continue;
    const frontmatter = endLine === undefined ? readFrontmatter(text ?? '') : undefined;
    subjects.push({
      ...item,
      status,
      statuses: await catalog.statusesOf(item),
      claimed: String(frontmatter?.fields.status ?? status),
      statusLine: frontmatter?.lineOf(['status']) ?? item.line,
    });
  }
  return subjects;
}

/**
 * The one among `subjects` that is `item`. A whole file stays the same item when its id changes, and `peers` that
 * share an id pair up in order.
 */
export function counterpart(
  item: Item,
  subjects: readonly Subject[],
  peers: readonly Item[] = [item],
): Subject | undefined {
  const isWholeFile = item.endLine === undefined && subjects.length === 1;
  const isTwin = ({ key }: Item): boolean => key === item.key;
  return isWholeFile ? subjects[0] : subjects.filter(isTwin)[peers.filter(isTwin).indexOf(item)];
}

/** The item as it is now, unsaved edits included. */
export async function subjectOf(ctx: PluginContext, item: Item): Promise<Subject | undefined> {
  const text = item.path === '' ? undefined : await ctx.files.readIfExists(item.path, { unsaved: true });
  return counterpart(item, await subjectsIn(ctx, item.path, text));
}

type Covered = Pick<StatusSet, 'type' | 'role'> & { kind: string };

const isSame = (a: string, b: string | undefined): boolean => a.toLowerCase() === b?.toLowerCase();

/** A gate's `kind` names a kind, a role or a type. */
export function covers({ kind, type }: Gate, item: Covered): boolean {
  const isOfKind = [item.kind, item.role, item.type].some(name => isSame(kind, name));
  return isOfKind && (type === undefined || isSame(type, item.type));
}

/**
 * The gates that an item comes before. A gate on a status that the item does not have guards its statuses of the same
 * phase, so one gate serves every kind of task. A gate that names the item's own status takes that one's place.
 */
export function gatesFor(gates: readonly Gate[], item: Covered, statuses: readonly Status[]): OwnGate[] {
  const covering = gates.filter(gate => covers(gate, item));
  if (statuses.length === 0) return covering;
  const ownName = ({ status }: Gate): string | undefined =>
    statuses.find(({ name }) => normalStatus(name) === normalStatus(status))?.name;
  const named = new Set(covering.map(ownName));
  return covering.flatMap((gate): OwnGate[] => {
    const status = ownName(gate);
    if (status !== undefined) return [{ ...gate, status }];
    const phase = phaseOf(gate.status);
    const isMeant = phase === gate.status || (phase === 'done' && item.role === 'task');
    return statuses
      .filter(own => isMeant && own.phase === phase && !named.has(own.name))
      .map(({ name }) => ({ ...gate, status: name, isImplied: true }));
  });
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
