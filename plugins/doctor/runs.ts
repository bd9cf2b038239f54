import type { PluginContext } from '../../src/api';
import { Runs, formatBytes, type DiskUse } from '../runs/contract';
import type { Finding } from './finding';

const sizeOf = (uses: readonly DiskUse[]): string =>
  formatBytes(uses.reduce((sum, { bytes }) => sum + bytes, 0));

/** Says nothing where runs take no space. */
export async function examineRuns(ctx: PluginContext): Promise<Finding[]> {
  const area = 'runs';
  const uses = ctx.project.isTrusted() ? ((await ctx.useOptional(Runs)?.diskUse()) ?? []) : [];
  if (uses.length === 0) return [];
  const freeable = uses.filter(({ isFreeable }) => isFreeable);
  const advice = freeable.length > 0 ? ` "vwb run clean" frees ${sizeOf(freeable)}.` : '';
  const leftovers = uses.filter(({ isLeftover }) => isLeftover);
  return [
    { area, severity: 'ok', message: `Runs take ${sizeOf(uses)} of disk space.${advice}` },
    ...leftovers.map((use): Finding => ({
      area,
      severity: 'warning',
      message: `The worktree ${use.path} (${sizeOf([use])}) is left over: ${use.reason}.`,
      fix: 'Copy what you need from it, delete it, and run "vwb run clean".',
    })),
  ];
}
