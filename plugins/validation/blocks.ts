// The plugins' fences in every kind of item, from what the catalog has cached of them.
import {
  didYouMean,
  eachGivingWay,
  giveWay,
  lineAt,
  type Fence,
  type FileBlocks,
  type PluginContext,
  type Problem,
  type ResolverOfMany,
} from '../../src/api';
import type { Rule, ValidationService } from './contract';
import { foldForeign } from './foreign';

/** The key of one of our fences that names a document. A placeholder does not match. */
const TARGET = /^(doc|prompt|link): +["']?(?!this\b)([\w/.-]+)["']?\s*(?: #.*)?$/m;
const FILES_PER_CHECK = 16;

/** Parsing the fences would be half the work of a warm run, so the digests of the valid ones are cached. */
async function schemaProblems(ctx: PluginContext, files: readonly FileBlocks[]): Promise<Problem[]> {
  const revision = ctx.blocks.revision();
  const cache = revision === undefined ? undefined : ctx.cache.file<string[]>('valid-fences', revision);
  const known = new Set((await cache?.read())?.[0]);
  const knownBefore = known.size;
  const problems: Problem[] = [];
  const unknown = files.filter(({ digest }) => !known.has(digest));
  for (let start = 0; start < unknown.length; start += FILES_PER_CHECK) {
    // Nearly all fences are valid, and many are parsed sooner together.
    const batch = unknown.slice(start, start + FILES_PER_CHECK);
    const areValid =
      (
        await ctx.blocks.check(
          '',
          batch.flatMap(({ fences }) => fences),
        )
      ).length === 0;
    for (const { path, digest, fences } of batch) {
      const found = areValid ? [] : await ctx.blocks.check(path, fences);
      if (found.length === 0) known.add(digest);
      problems.push(...found);
    }
    await giveWay();
  }
  if (known.size > knownBefore)
    await cache?.write([files.map(({ digest }) => digest).filter(digest => known.has(digest))]);
  return problems;
}

/** A valid fence whose target has gone would fail only on a click. */
async function deadTarget(
  { catalog }: PluginContext,
  resolve: ResolverOfMany,
  path: string,
  { language, line, body }: Fence,
): Promise<Problem[]> {
  const match = language.startsWith('vector-') ? TARGET.exec(body) : null;
  const [, key, target = ''] = match ?? [];
  if (!match || (await resolve(target, path))) return [];
  const hint = didYouMean(
    target,
    (await catalog.list()).map(({ id }) => id),
  );
  const message = `${language}: "${key}" names ${target}, and there is no such document.${hint}`;
  return [{ path, line: line + lineAt(body, match.index), rule: 'fence', severity: 'warning', message }];
}

/** Fences come from templates, and no fence rule sees what stands below a key. So a valid file speaks for its group. */
async function groupsOf(files: readonly FileBlocks[]): Promise<Iterable<FileBlocks[]>> {
  const groups = new Map<string, FileBlocks[]>();
  await eachGivingWay(files, file => {
    const key = file.path.slice(0, file.path.lastIndexOf('/') + 1) + file.topDigest;
    if (!groups.get(key)?.push(file)) groups.set(key, [file]);
  });
  return groups.values();
}

export function blockRule(ctx: PluginContext, validation: ValidationService): Rule {
  return {
    id: 'fences',
    async check() {
      const files = await ctx.catalog.blocks();
      if (files.length === 0) return [];
      const resolve = await ctx.catalog.resolverOfMany();
      const problems = await schemaProblems(ctx, files);
      for (const group of await groupsOf(files))
        for (const { path, fences } of group) {
          const count = problems.length;
          for (const fence of fences)
            problems.push(
              ...(await validation.checkFence(path, fence)),
              ...(await deadTarget(ctx, resolve, path, fence)),
            );
          await giveWay();
          if (problems.length === count) break;
        }
      return foldForeign(ctx.catalog, problems);
    },
  };
}
