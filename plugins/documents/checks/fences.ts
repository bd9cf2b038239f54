import { hash } from 'node:crypto';
import type { CacheFile, Item, PluginContext, PluginStatus, Problem } from '../../../src/api';
import type { DocumentFacts } from '../facts';

const digest = (value: unknown): string => hash('sha256', JSON.stringify(value), 'base64').slice(0, 16);

/** Parsing the fences is half the work of a warm run, so the digests of each document's valid ones are cached. */
export class FenceChecker {
  private readonly valid = new Set<string>();

  private constructor(
    private readonly ctx: PluginContext,
    private readonly cache: CacheFile<string[]> | undefined,
    private readonly known: ReadonlySet<string>,
  ) {}

  static async open(ctx: PluginContext): Promise<FenceChecker> {
    const plugins = await ctx.actions.run<PluginStatus[]>('plugin.list');
    // A team's plugin can change its mind without a new version.
    const hasTeamPlugin = plugins.some(({ source, state }) => source === 'team' && state === 'on');
    const version = digest([ctx.project.version, plugins, ctx.blocks.declared()]);
    const cache = hasTeamPlugin ? undefined : ctx.cache.file<string[]>('valid-fences', version);
    return new FenceChecker(ctx, cache, new Set((await cache?.read())?.flat()));
  }

  async check({ path, data }: Item<DocumentFacts>): Promise<Problem[]> {
    if (!data.fences) return [];
    const key = digest(data.fences);
    if (this.known.has(key)) {
      this.valid.add(key);
      return [];
    }
    const fences = data.fences.map(([language, line, body]) => ({
      language,
      line,
      body,
      endLine: line + body.split('\n').length,
    }));
    const problems = await this.ctx.blocks.check(path, fences);
    if (problems.length === 0) this.valid.add(key);
    return problems;
  }

  async save(): Promise<void> {
    if ([...this.valid].some(key => !this.known.has(key))) await this.cache?.write([[...this.valid]]);
  }
}
