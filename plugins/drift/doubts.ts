import type { Item, PluginContext } from '../../src/api';
import { Citations } from '../citations/contract';
import { canDrift } from './bases';
import type { CausedDrift, Doubt, DriftService } from './contract';
import type { Detector } from './detector';
import { describe, isUnknown, type Drifted } from './model';

function doubtOf(entry: Drifted): Doubt {
  if (isUnknown(entry)) return { state: 'unknown' };
  const known = entry.reasons.filter(({ change }) => change !== 'unknown');
  return { state: 'drifted', changes: known.map(reason => `${reason.basis.path} ${describe(reason)}`) };
}

export async function doubtsAbout(
  ctx: PluginContext,
  detector: Detector,
  items: readonly Item[],
): Promise<Map<string, Doubt>> {
  const drifted = await detector.find(items).catch(() => undefined);
  if (drifted) return new Map(drifted.map(entry => [entry.item.key, doubtOf(entry)]));
  const doubts = new Map<string, Doubt>();
  for (const item of items.filter(canDrift))
    if ((await ctx.use(Citations).of(item)).length > 0) doubts.set(item.key, { state: 'unknown' });
  return doubts;
}

export async function causedBy(
  detector: Detector,
  { commits, paths }: Parameters<DriftService['causedBy']>[0],
): Promise<CausedDrift[]> {
  if (commits.size === 0) return [];
  return (await detector.find(undefined, { ifCited: true })).flatMap(({ item, reasons: all }) => {
    const reasons = all.filter(
      reason =>
        paths.has(reason.basis.path) &&
        (reason.change === 'unknown' || reason.commits.some(({ id }) => commits.has(id))),
    );
    const because = reasons.map(reason => ({ path: reason.basis.path, message: describe(reason) }));
    return reasons.length > 0
      ? [{ item, state: isUnknown({ item, reasons }) ? 'unknown' : 'drifted', because }]
      : [];
  });
}
