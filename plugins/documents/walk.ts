import type { Files } from '../../src/api';

/** Other features keep these, in formats of their own. */
const NOT_VAULT_CONFIG = /^\.vector\/(workbench\.yaml$|plugins$|evidence$|memory$)/;
const UNVISITED = /^(\.(?!github$)|node_modules$)/;
/** Ends a loop of symlinks. */
const DEEPEST = 12;

/** The files below a folder as they are now, where the catalog may not have seen another process's write yet. */
export async function filesBelow(files: Files, folder: string, skipped?: RegExp): Promise<string[]> {
  const found: string[] = [];
  for (const { name, kind } of await files.children(folder)) {
    const path = `${folder}/${name}`;
    if (skipped?.test(path) || name.startsWith('.')) continue;
    if (kind === 'file') found.push(path);
    else if (path.split('/').length < DEEPEST) found.push(...(await filesBelow(files, path, skipped)));
  }
  return found;
}

export async function configFiles(files: Files): Promise<string[]> {
  return (await filesBelow(files, '.vector', NOT_VAULT_CONFIG)).filter(path => /\.ya?ml$/.test(path));
}

/**
 * The project's own Markdown beyond the `known` files: none that is hidden, ignored by git, behind a symlink, or part of a
 * nested project, whose ids are its own.
 */
export async function otherMarkdown(files: Files, known: ReadonlySet<string>): Promise<string[]> {
  const { default: ignore } = await import('ignore');
  const found: string[] = [];
  async function visit(folder: string, outer: ((path: string) => boolean)[]): Promise<void> {
    const children = await files.children(folder.slice(0, -1)).catch(() => []);
    if (folder !== '' && children.some(({ name }) => name === '.vector')) return;
    const rules = ignore().add(await files.read(`${folder}.gitignore`).catch(() => ''));
    const ignoring = [...outer, (path: string) => rules.ignores(path.slice(folder.length))];
    for (const { name, kind } of children) {
      const path = `${folder}${name}${kind === 'folder' ? '/' : ''}`;
      if (UNVISITED.test(name) || (kind === 'file' && !name.endsWith('.md'))) continue;
      if (known.has(path) || ignoring.some(ignores => ignores(path))) continue;
      const real = await files.absolute(folder + name).catch(() => undefined);
      if (real === undefined || files.relative(real) !== folder + name) continue;
      if (kind === 'file') found.push(path);
      else await visit(path, ignoring);
    }
  }
  await visit('', []);
  return found;
}
