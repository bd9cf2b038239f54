import picomatch from 'picomatch';

function isGlob(pattern: string): boolean {
  return /[*?{[]/.test(pattern);
}

/** A pattern covers itself, all that is below it, and as a glob what it matches. So `app/[id].ts` needs no escapes. */
export function coverOf(pattern: string): (path: string) => boolean {
  const matches = isGlob(pattern)
    ? picomatch(pattern, { dot: true, nonegate: true, noextglob: true })
    : undefined;
  const folder = `${pattern}/`;
  return path => path === pattern || path.startsWith(folder) || (matches?.(path) ?? false);
}

/** What every covered path starts with. */
export function prefixOf(pattern: string): string {
  return pattern.replace(/[*?{[(\\][^]*$/, '');
}
