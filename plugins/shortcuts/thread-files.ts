import type { Item, PluginContext } from '../../src/api';
import { Citations } from '../citations/contract';

/** A thread keeps the path that it was written on. This is where that file is now. */
export async function filesOf(ctx: PluginContext, { files }: Item): Promise<string[]> {
  const places = await ctx.useOptional(Citations)?.whereAre(files);
  return files.map(file => places?.get(file) ?? file);
}
