// The checks that look across documents, from the facts that the catalog has cached.
import {
  filterGivingWay,
  giveWay,
  type Catalog,
  type Item,
  type PluginContext,
  type Problem,
} from '../../../src/api';
import type { DocumentFacts } from '../facts';
import { Listing } from '../listing';
import { TEMPLATE_TYPE } from '../names';
import type { Vault } from '../vault';

/** Tells whether a text is the full id of a document that exists, here or in a package. */
export async function idTest(vault: Vault): Promise<(text: string) => boolean> {
  const [own, packaged] = [await vault.listing(), await vault.listing(true)];
  return text =>
    (text.includes('/') ? packaged : own)
      .matching(text)
      .some(file => text === (file.package ? `${file.package}/${file.id}` : file.id));
}

/** A wikilink's target without `.md`, if that means the same. A link to a plain file needs its extension. */
export async function withoutExtension(
  catalog: Catalog,
  target: string,
  from: string,
): Promise<string | undefined> {
  const short = target.replace(/(?<=.)(\.md)+$/, '');
  // Only a plain file's path has brackets, as in `app/[id]/notes.md`.
  if (short === target || target.includes('[')) return undefined;
  const meant = await catalog.resolve(target, from);
  return !meant || meant.path === (await catalog.resolve(short, from))?.path ? short : undefined;
}

async function clashesIn(items: readonly Item[], declared: readonly string[]): Promise<Problem[]> {
  // Few documents share a short name, and only those need arranging.
  const [names, shared] = [new Set<string | undefined>(), new Set<string | undefined>()];
  for (const { name } of items) (names.has(name) ? shared : names).add(name);
  const listing = await Listing.of(items.filter(({ name }) => shared.has(name)).map(({ path }) => path));
  return listing.clashes().flatMap(files =>
    files
      .filter(({ type }) => declared.includes(type))
      .map(({ path, code }): Problem => {
        const others = files
          .filter(other => other.path !== path)
          .slice(0, 3)
          .map(other => other.path);
        return {
          path,
          line: 1,
          rule: 'duplicate-code',
          severity: 'warning',
          message: `The code ${code} is also that of ${others.join(', ')}. "vwb doc renumber ID" moves one.`,
        };
      }),
  );
}

async function extensionErrors(catalog: Catalog, { path, data }: Item<DocumentFacts>): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [target, line] of data.extensions ?? []) {
    if (!(await withoutExtension(catalog, target.replace(/\s*#.*/, ''), path))) continue;
    const message = `The link [[${target}]] must not end in ".md".`;
    problems.push({ path, line, rule: 'link-extension', severity: 'error', message });
  }
  return problems;
}

export async function checkDocuments(ctx: PluginContext, vault: Vault): Promise<Problem[]> {
  const items = await vault.items();
  let isId: ((text: string) => boolean) | undefined;
  const problems = await clashesIn(
    items,
    (await vault.config()).types.map(({ name }) => name),
  );
  for (const item of await filterGivingWay(
    items,
    ({ data }) => data.notes ?? data.mentions ?? data.extensions,
  )) {
    const { path, data } = item;
    for (const note of data.notes ?? []) problems.push({ ...note, path });
    for (const [id, line] of data.mentions ?? []) {
      if ((isId ??= await idTest(vault))(id))
        problems.push({
          path,
          line,
          rule: 'bare-id',
          severity: 'error',
          message: `Write ${id} as a link: [[${id}]].`,
        });
    }
    if (data.extensions && data.type !== TEMPLATE_TYPE)
      problems.push(...(await extensionErrors(ctx.catalog, item)));
    await giveWay();
  }
  return problems;
}
