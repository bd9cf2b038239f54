import { isMarkdown, type Files } from '../../src/api';

/** Other features keep these, in formats of their own. */
const NOT_VAULT_CONFIG = /^\.vector\/(workbench\.yaml$|plugins$|evidence$|memory$)/;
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
export function otherMarkdown(files: Files, known: ReadonlySet<string>): Promise<string[]> {
  const isVisible = (path: string): boolean => !/(^|\/)\.(?!github$)[^/]*$/.test(path);
  return files.walk({
    enters: isVisible,
    takes: path => isMarkdown(path) && isVisible(path) && !known.has(path),
  });
}
