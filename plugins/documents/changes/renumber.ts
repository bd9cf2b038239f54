// Two clones can give out one code. This moves one of the documents to the next free code, with the links that meant it.
import { WorkbenchError, lineAt, type PluginContext } from '../../../src/api';
import { Git } from '../../git/contract';
import { documentAt, type DocumentFile } from '../contract';
import { codeKey, pathFor } from '../names';
import type { Vault } from '../vault';
import { withNextCode } from './codes';
import { Renaming } from './rename';
import { refusePackaged } from './status';

/** Tells from git's history which document a link by code alone meant: the one that its author could see. */
class Authorship {
  private readonly blames = new Map<string, Promise<string[]>>();
  private readonly verdicts = new Map<string, Promise<boolean | undefined>>();

  constructor(
    private readonly ctx: PluginContext,
    private readonly file: DocumentFile,
  ) {}

  /** Undefined if git cannot tell, as for a line that was written once both were there. */
  async meansIt(path: string, text: string, line: number): Promise<boolean | undefined> {
    if (!this.blames.has(path)) this.blames.set(path, this.blame(path, text));
    const commit = (await this.blames.get(path))?.[line - 1];
    if (!commit) return undefined;
    if (!this.verdicts.has(commit)) this.verdicts.set(commit, this.meantAt(commit));
    return this.verdicts.get(commit);
  }

  /** The commit of each line. */
  private async blame(path: string, input: string): Promise<string[]> {
    const output = await this.git(
      ['blame', '--porcelain', '--no-textconv', '--contents', '-', '--', path],
      input,
    );
    return output.match(/^[0-9a-f]{40,64}(?= \d+ \d+)/gm) ?? [];
  }

  private async meantAt(commit: string): Promise<boolean | undefined> {
    let ids = await this.idsAt(commit);
    // After a rebase, the commit that brought a document stands on top of the other one.
    if (ids.length > 1) {
      const [before, merged] = [await this.idsAt(`${commit}^`), await this.idsAt(`${commit}^2`)];
      ids = ids.filter(id => !before.includes(id) && !merged.includes(id));
    }
    if (ids.length !== 1) return undefined;
    if (ids[0] === this.file.id) return true;
    // Under a slug that no document has now, it could be either.
    return (await this.ctx.catalog.find(`document:${ids[0]}`)).length > 0 ? false : undefined;
  }

  private async idsAt(commit: string): Promise<string[]> {
    const { type, code } = this.file;
    const paths = await this.git(['ls-tree', '-r', '-z', '--name-only', commit, '--', `doc/${type}`]);
    return paths.split('\0').flatMap(path => {
      const other = documentAt(path);
      return other && codeKey(other.type, other.code) === codeKey(type, code) ? [other.id] : [];
    });
  }

  private async git(args: readonly string[], input?: string): Promise<string> {
    const output = await this.ctx
      .useOptional(Git)
      ?.run(args, { input })
      .catch(() => undefined);
    return String(output ?? '');
  }
}

/** Returns its new path, and the places of the links that may have meant it and were left. */
export async function renumberDocument(
  ctx: PluginContext,
  vault: Vault,
  reference: string,
): Promise<{ path: string; unsure: string[] }> {
  const file = await vault.one(reference);
  refusePackaged(file);
  if (![file.id, file.path, `document:${file.id}`].includes(reference))
    throw new WorkbenchError(
      'invalid-input',
      `Give the full id of the document to renumber, such as ${file.id}.`,
    );
  const authorship = new Authorship(ctx, file);
  const unsure = new Set<string>();
  async function meansIt(path: string, text: string, offset: number): Promise<boolean> {
    const line = lineAt(text, offset);
    const verdict = await authorship.meansIt(path, text, line);
    if (verdict === undefined) unsure.add(`${path}:${line}`);
    return verdict === true;
  }
  return withNextCode(ctx, await vault.type(file.type), async code => {
    const id = `${file.type}-${code}-${file.slug}`;
    const to = { ...file, id, code, path: pathFor(file.type, file.group, id) };
    await ctx.files.edit(await (await Renaming.of(ctx, vault, file, to, meansIt)).edits(), {
      undoable: true,
    });
    return { path: to.path, unsure: [...unsure].map(place => place.replace(file.path, () => to.path)) };
  });
}
