import picomatch from 'picomatch';

function isGlob(pattern: string): boolean {
  return /[*?{[]/.test(pattern);
}

/** A name that exists as it is spelled, such as `[id]`, is that name and no glob. */
function globOf(pattern: string, exists: (path: string) => boolean): string | undefined {
  if (!isGlob(pattern)) return undefined;
  if (!/[[{(]/.test(pattern)) return pattern;
  if (exists(pattern)) return undefined;
  const names = pattern.split('/');
  const isLiteral = (at: number): boolean => exists(names.slice(0, at + 1).join('/'));
  return names.map((name, at) => (isLiteral(at) ? name.replace(/[^\w\s.-]/g, '\\$&') : name)).join('/');
}

/** A pattern covers itself, all that is below it, and as a glob what it matches. */
export function coverOf(pattern: string, exists: (path: string) => boolean): (path: string) => boolean {
  const glob = globOf(pattern, exists);
  const matches =
    glob === undefined ? undefined : picomatch(glob, { dot: true, nonegate: true, noextglob: true });
  const folder = `${pattern}/`;
  return path => path === pattern || path.startsWith(folder) || (matches?.(path) ?? false);
}

/** What every covered path starts with. */
export function prefixOf(pattern: string): string {
  return pattern.replace(/[*?{[(\\][^]*$/, '');
}
