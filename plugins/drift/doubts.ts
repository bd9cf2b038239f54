import type { Item, PluginContext } from '../../src/api';
import { Citations } from '../citations/contract';
import { canDrift } from './bases';
import type { Doubt } from './contract';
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
