import { createHash } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, type Item, type PluginContext, type PluginStatus, type Problem } from '../../../src/api';
import type { DocumentFacts } from '../facts';

const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64').slice(0, 16);

/**
 * Parsing the fences is half the work of a warm run, so the digests of sound ones are kept: a line for whatever judged
 * them, then one for each document. Losing or damaging that file only costs time.
 */
export class FenceChecker {
  private readonly sound = new Set<string>();

  private constructor(
    private readonly ctx: PluginContext,
    private readonly file: string,
    private readonly judge: string | undefined,
    private readonly known: ReadonlySet<string>,
  ) {}

  static async open(ctx: PluginContext): Promise<FenceChecker> {
    const file = join(ctx.project.cacheFolder, 'sound-fences.txt');
    const plugins = await ctx.actions.run<PluginStatus[]>('plugin.list');
    // A team's plugin can change its mind without a new version.
    const hasTeamPlugin = plugins.some(({ source, state }) => source === 'team' && state === 'on');
    const judge = hasTeamPlugin ? undefined : digest([ctx.project.version, plugins, ctx.blocks.declared()]);
    const [first, ...digests] = (await readFile(file, 'utf8').catch(() => '')).split('\n');
    return new FenceChecker(ctx, file, judge, new Set(first === judge ? digests : []));
  }

  async check({ path, data }: Item<DocumentFacts>): Promise<Problem[]> {
    if (!data.fences) return [];
    const key = digest(data.fences);
    const fences = data.fences.map(([language, line, body]) => ({
      language,
      line,
      body,
      endLine: line + body.split('\n').length,
    }));
    const problems = this.known.has(key) ? [] : await this.ctx.blocks.check(path, fences);
    if (problems.length === 0) this.sound.add(key);
    return problems;
  }

  async save(): Promise<void> {
    if (this.judge === undefined || [...this.sound].every(key => this.known.has(key))) return;
    try {
      await mkdir(this.ctx.project.cacheFolder, { recursive: true, mode: 0o700 });
      await writeFile(this.file, [this.judge, ...this.sound].join('\n'));
    } catch (error) {
      this.ctx.log.debug(`The fences' cache was not saved: ${messageOf(error)}`);
    }
  }
}
