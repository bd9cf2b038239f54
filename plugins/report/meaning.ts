// The items that a branch concerns, by their roles and phases.
import type { Item, PluginContext } from '../../src/api';
import { Citations, EVIDENCE_FOLDER, recordPath } from '../citations/contract';
import { GateRecords, type Proof } from '../gates/contract';
import type { Branch } from './branch';
import { earlierItems } from './earlier';
import type { BranchReport, Override, ReportedItem } from './model';

function rowOf({ id, kind, role, title, status, phase, path, line }: Item): ReportedItem {
  return { id, kind, role: role ?? null, title, status: status ?? null, phase: phase ?? null, path, line };
}

function changeOf(item: Item, was: Item | undefined): ReportedItem['change'] {
  if (item.role === 'task' && item.phase === 'done' && was?.phase !== 'done') return 'completed';
  if (!was) return 'added';
  if (was.status !== item.status) return 'status';
  // A line of a list gets a new revision when its file moves.
  const isSame = was.revision === item.revision || (item.endLine !== undefined && was.title === item.title);
  return isSame ? undefined : 'edited';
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
  const earlier = await earlierItems(ctx, branch, inChanged);
  const changes = new Map(inChanged.map(item => [item, changeOf(item, earlier.of(item))]));
  const kept = new Set(inChanged.map(item => earlier.of(item)?.key));
  const removed = earlier.inDeletedFiles
    .filter(item => !kept.has(item.key) && (item.role === 'decision' || item.role === 'task'))
    .map((item): ReportedItem => ({ ...rowOf(item), change: 'removed' }));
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
    const { role, files, about } = item;
    const row = rowOf(item);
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
  return { items: [...removed, ...items], overrides };
}
