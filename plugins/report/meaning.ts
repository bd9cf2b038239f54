// The items that a branch concerns, by their roles and phases.
import type { Item, PluginContext } from '../../src/api';
import { Citations, EVIDENCE_FOLDER, nameOf, recordPath } from '../citations/contract';
import { GateRecords, type Proof } from '../gates/contract';
import { Git } from '../git/contract';
import { textsBefore, type Branch } from './branch';
import type { BranchReport, Override, ReportedItem } from './model';

/** Finds an item as the base has it, among the files that changed. */
async function earlierItems(
  ctx: PluginContext,
  { changes }: Branch,
  holders: ReadonlySet<string>,
): Promise<(item: Item) => Item | undefined> {
  const facts = await ctx.catalog.paths();
  // A move that is not committed yet looks like a deletion.
  const files = changes.filter(
    ({ path, status }) => holders.has(path) || (status === 'deleted' && facts.nameAt(path)),
  );
  const nameIn = (item: Item): string => `${item.kind} ${item.role === 'thread' ? item.id : nameOf(item)}`;
  const earlier = new Map<string, Item>();
  for (const [path, text] of await textsBefore(ctx.use(Git), files))
    for (const item of await ctx.catalog.parse(path, text)) {
      earlier.set(item.key, item).set(nameIn(item), item);
      if (item.endLine === undefined && item.role !== 'thread') earlier.set(path, item);
    }
  const oldPaths = new Map(files.map(({ path, oldPath = path }) => [path, oldPath]));
  return item =>
    earlier.get(item.key) ?? earlier.get(nameIn(item)) ?? earlier.get(oldPaths.get(item.path) ?? '');
}

function changeOf(item: Item, was: Item | undefined): ReportedItem['change'] {
  if (item.role === 'task' && item.phase === 'done' && was?.phase !== 'done') return 'completed';
  if (!was) return 'added';
  if (was.status !== item.status) return 'status';
  return was.revision === item.revision ? undefined : 'edited';
}

/** The decisions and lessons in force that cite a changed file, with those files. */
async function citing(ctx: PluginContext, { paths }: Branch): Promise<Map<Item['key'], Set<string>>> {
  const cited = new Map<Item['key'], Set<string>>();
  for (const path of paths) {
    if (path.startsWith(`${EVIDENCE_FOLDER}/`)) continue;
    for (const { item } of await ctx.use(Citations).citing(path)) {
      if (!['decision', 'note'].includes(item.role ?? '') || item.phase === 'dropped' || item.path === path)
        continue;
      cited.set(item.key, (cited.get(item.key) ?? new Set<string>()).add(path));
    }
  }
  return cited;
}

export async function meaningOf(
  ctx: PluginContext,
  branch: Branch,
): Promise<Pick<BranchReport, 'items' | 'overrides'>> {
  const { catalog } = ctx;
  const all = (await catalog.list()).filter(({ external, role }) => !external && role !== 'record');
  const inChanged = all.filter(({ path }) => branch.paths.has(path));
  const earlier = await earlierItems(ctx, branch, new Set(inChanged.map(({ path }) => path)));
  const changes = new Map(inChanged.map(item => [item, changeOf(item, earlier(item))]));
  const cited = await citing(ctx, branch);

  const aboutItsTasks = new Set<string>();
  for (const item of inChanged.filter(one => changes.get(one) === 'completed'))
    for (const { thread } of await ctx.use(Citations).openThreadsAbout(item)) aboutItsTasks.add(thread.key);
  const isItsThread = (item: Item): boolean =>
    item.phase !== 'done' &&
    (changes.get(item) !== undefined ||
      aboutItsTasks.has(item.key) ||
      (branch.name !== undefined && item.about?.branch === branch.name));

  // An override can also be given to a status that an item already has, which changes only the record.
  const hasNewRecord = (item: Item): boolean => branch.paths.has(recordPath('gates', item));
  const isOurs = (item: Item): boolean => ![undefined, 'edited'].includes(changes.get(item));
  const gated = all.filter(item => item.status !== undefined && (isOurs(item) || hasNewRecord(item)));
  const proofs = (await ctx.useOptional(GateRecords)?.proofsOf(gated)) ?? new Map<Item, Proof>();

  const graph = await catalog.graph();
  const items = all.flatMap((item): ReportedItem[] => {
    const { id, kind, role = null, title, status = null, phase = null, path, line, files, about } = item;
    const row = { id, kind, role, title, status, phase, path, line };
    if (role === 'thread')
      return isItsThread(item)
        ? [{ ...row, on: files[0] ? { path: files[0], line: about?.line } : undefined }]
        : [];
    const [change, cites, proof] = [changes.get(item), cited.get(item.key), proofs.get(item)];
    if (!change && !cites) return [];
    const evidence = proof && { by: proof.by, at: proof.at, met: proof.met, isStale: proof.isStale };
    return [{ ...row, progress: graph.progressOf(item), change, evidence, cites: cites && [...cites] }];
  });
  const overrides = [...proofs].flatMap(
    ([{ id, kind, title, path, line, status }, { by, at, override }]): Override[] =>
      override ? [{ id, kind, title, path, line, status, by, at, ...override }] : [],
  );
  return { items, overrides };
}
